import folders
import pytest
from browsing import browser, visit  # noqa: F401
from serving import WITHOUT_RETURN, serving

# Shows all that a template is given, so that tests can see it in the rendered prompt.
ECHO = "{{ [messages, tools, documents, mood, reasoning_effort, enable_thinking] | reject('undefined') | list | tojson }}"  # noqa: E501
TEMPLATES = {
    "small": folders.CHATML,
    "echo": ECHO,
    "parts": "{% for m in messages %}{% for p in m.content %}{% endfor %}{% endfor %}" + ECHO,
    "strict": "{{ raise_exception('Roles must alternate: ' ~ messages[0].content) }}",
    "plain": None,
}


@pytest.fixture(scope="session")
def small_models(tmp_path_factory):
    root = tmp_path_factory.mktemp("models")
    config = {"eos_token": "<|end|>", "vocab_file": "/private/vocab.json"}
    return {
        name: folders.small_model(
            root / name,
            WITHOUT_RETURN,
            chat_template=template,
            model_max_length=64 if name == "small" else None,
            **config,
        )
        for name, template in TEMPLATES.items()
    }


@pytest.fixture(scope="session")
def server(small_models):
    with serving(small_models) as server:
        yield server


@pytest.fixture(scope="session")
def zoo_models(tmp_path_factory):
    root = tmp_path_factory.mktemp("zoo")
    names = ("smollm2", "roberta", "t5", "bert-uncased")
    return {name: folders.zoo_model(root / name, name) for name in names}


@pytest.fixture(scope="session")
def zoo_server(zoo_models):
    with serving(zoo_models) as server:
        yield server
