"""Imports that are repeated, or cut short by a fork."""

import json

import pytest
from folders import small_model
from processes import only_linux, run_python

USE = """
def use():
    import isotok
    tokenizer = isotok.load(MODEL)
    tokenizer.enable_padding(length=4)
    again = isotok.Tokenizer(isotok.spec.parse_spec(tokenizer.to_str()))
    encoding = again.encode("hello é")
    assert isinstance(encoding, isotok.Encoding)
    chat = tokenizer.encode_chat([{"role": "user", "content": "a"}])
    return [encoding.ids, encoding.offsets, again.decode(encoding.ids), chat.ids]
"""


def run_with_model(program, tmp_path):
    model = small_model(tmp_path)
    program = f"import json, os, sys\nMODEL = {str(model)!r}\n{USE}\n{program}"
    return json.loads(run_python("-c", program, timeout=300))


@pytest.mark.parametrize("before", ["pass", "import isotok", "import isotok; isotok.Tokenizer"])
@pytest.mark.parametrize("loses_importer", [False, True])
def test_a_second_import_works_after_sys_modules_was_restored(tmp_path, before, loses_importer):
    program = f"""
from unittest import mock
importers = sys.meta_path[:]
{before}
with mock.patch.dict(sys.modules):
    first = use()
if {loses_importer} and "isotok" not in sys.modules:
    sys.meta_path[:] = importers
second = use()
import importlib.resources
assert (importlib.resources.files("isotok") / "py.typed").is_file()
print(json.dumps([first, second]))
"""
    first, second = run_with_model(program, tmp_path)
    assert first == second
    assert first[2] == "hello é"


@only_linux
@pytest.mark.parametrize("slow", ["isotok.api.tokenizer", "isotok.engine.steps.stages", "jinja2"])
def test_a_child_forked_during_an_import_on_another_thread_works(tmp_path, slow):
    program = f"""
import isotok, logging, signal, threading, time
importing = threading.Event()

class SlowLoader:
    def find_spec(self, name, path, target=None):
        if name != {slow!r} or importing.is_set():
            return None
        spec = next(filter(None, (other.find_spec(name, path) for other in sys.meta_path[1:])))
        self.loader, spec.loader = spec.loader, self
        return spec
    def create_module(self, spec):
        return self.loader.create_module(spec)
    def exec_module(self, module):
        importing.set()
        time.sleep(0.2)
        logging.getLogger("needs the lock that logging takes before a fork")
        self.loader.exec_module(module)

sys.meta_path.insert(0, SlowLoader())
threading.Thread(target=use).start()
assert importing.wait(60)
if not (child := os.fork()):
    signal.alarm(60)
    use()
    thread = threading.Thread(target=__import__, args=["colorsys"])  # the import lock is free
    thread.start()
    thread.join()
    os._exit(0)
print(os.waitpid(child, 0)[1])
"""
    assert run_with_model(program, tmp_path) == 0


@only_linux
def test_a_fork_does_not_wait_for_an_import_of_the_program_itself(tmp_path):
    (tmp_path / "program.py").write_text("""
import os, threading, isotok
isotok._forking._PATIENCE_SECONDS = 1e9
thread = threading.Thread(target=lambda: os.fork() or os._exit(0))
thread.start()
thread.join()
print(os.wait()[1])
""")
    assert run_python("-c", "import program", folder=tmp_path, timeout=120) == "0\n"
