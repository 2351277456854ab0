"""What surrounds a trainer: its options, its inputs, progress, failures, threads and memory."""

import copy
import json
import pickle
import signal
import sys
from itertools import repeat

import pytest
import tokenizers
from generate.samples import PROSE, novel_words, sample
from processes import isolated, memory, only_linux
from trained import saved, trained, untrained

import isotok
from isotok import trainers
from isotok.training import feeding, progress

KINDS = ["Bpe", "WordPiece", "WordLevel", "Unigram"]
LINES = PROSE.splitlines()


@pytest.mark.parametrize("kind", KINDS)
def test_options_have_the_references_defaults(kind):
    ours, theirs = (getattr(lib.trainers, f"{kind}Trainer")() for lib in (isotok, tokenizers))
    (state,) = json.loads(theirs.__getstate__()).values()
    state = state.get("bpe_trainer", state)
    assert vars(ours) == {name: getattr(theirs, name, state[name]) for name in vars(ours)}
    assert {name for name in dir(theirs) if name[0] != "_"} <= set(dir(ours))
    assert type(untrained(isotok, kind).model.get_trainer()) is type(ours)


@pytest.mark.parametrize("kind", KINDS)
def test_the_result_depends_on_neither_threads_nor_order(kind, monkeypatch):
    monkeypatch.setattr(feeding, "SHORTEST_ROUND", 50_000)
    texts = [novel_words(300, seed) + PROSE[seed:] for seed in range(30)]
    files = set()
    for threads in (1, 2, 5):
        monkeypatch.setenv("ISOTOK_THREADS", str(threads))
        texts.reverse()
        files.add(trained(isotok, kind, texts, vocab_size=2000).to_str())
    assert len(files) == 1


@pytest.mark.parametrize("kind", KINDS)
def test_a_trainer_can_be_copied_used_again_or_be_the_references(kind):
    options = {"vocab_size": 150, "special_tokens": ["<s>"], "show_progress": False}
    own, foreign = (getattr(m.trainers, f"{kind}Trainer")(**options) for m in (isotok, tokenizers))
    files = set()
    for trainer in own, own, foreign, copy.deepcopy(own), pickle.loads(pickle.dumps(own)):
        tokenizer = untrained(isotok, kind)
        tokenizer.train_from_iterator(iter([LINES[:9], *LINES[9:]]), trainer)
        files.add(tokenizer.to_str())
    assert files == {trained(isotok, kind, LINES, **options).to_str()}


def test_training_again_keeps_what_the_reference_keeps():
    results = []
    for library in isotok, tokenizers:
        model = library.models.BPE(unk_token="?", dropout=0.5, fuse_unk=True)
        tokenizer = library.Tokenizer(model)
        tokenizer.pre_tokenizer = library.pre_tokenizers.Whitespace()
        tokenizer.add_tokens(["Work shall"])
        tokenizer.enable_truncation(9)
        for size, special in (90, "<s>"), (120, library.AddedToken("[m]", lstrip=True)):
            options = {"vocab_size": size, "special_tokens": ["?", special], "show_progress": False}
            trainer = library.trainers.BpeTrainer(**options)
            tokenizer.train_from_iterator(LINES, trainer)
        results.append((saved(tokenizer), model.token_to_id("th"), trainer.get_word_count()))
    assert results[0] == results[1]


def failing(error):
    yield from LINES
    raise error


@pytest.mark.parametrize(
    ("items", "error", "message"),
    [
        (lambda: failing(KeyboardInterrupt("stop")), KeyboardInterrupt, "stop"),
        (lambda: failing(OSError("gone")), OSError, "gone"),
        (lambda: ["a", ["b", None]], TypeError, "text 2 of the iterator: expected a str, not None"),
        (lambda: [{"text": "a"}], TypeError, "text 0 of the iterator: expected a str, not dict"),
        (lambda: [b"a"], TypeError, "expected a str, not bytes"),
        (lambda: ["a", "b\ud800"], ValueError, "text 1 .* lone surrogate, U.D800, at position 1"),
        (lambda: "one text", TypeError, "not one str"),
    ],
)
def test_a_failed_run_changes_nothing(items, error, message, monkeypatch):
    monkeypatch.setattr(feeding, "SHORTEST_ROUND", 1000)
    tokenizer = sample()
    with pytest.raises(error, match=message):
        tokenizer.train_from_iterator(items(), trainers.BpeTrainer(special_tokens=["<s>"]))
    assert tokenizer.to_str() == sample().to_str()


def test_bad_files_and_options(tmp_path):
    tokenizer, path = sample(), tmp_path / "latin.txt"
    path.write_bytes("ab\ncafé\n".encode("latin-1"))
    with pytest.raises(ValueError, match=r"latin\.txt is not UTF-8 text: .* at byte 6"):
        tokenizer.train([path])
    with pytest.raises(FileNotFoundError, match="absent"):
        tokenizer.train([path, tmp_path / "absent"])
    with pytest.raises(TypeError, match="not one path"):
        tokenizer.train(str(path))
    with pytest.raises(TypeError, match="UnigramTrainer can only train a Unigram"):
        tokenizer.train([path], trainers.UnigramTrainer())
    with pytest.raises(OverflowError, match="`vocab_size`"):
        trainers.BpeTrainer(vocab_size=-1)
    with pytest.raises(ValueError, match="`shrinking_factor` must be between 0 and 1"):
        trainers.UnigramTrainer(shrinking_factor=1)
    with pytest.warns(UserWarning, match="Ignored unknown options: vocabsize"):
        trainers.BpeTrainer(vocabsize=5)


@pytest.mark.parametrize("kind", KINDS)
def test_no_text_at_all(kind):
    options = {"special_tokens": ["<s>"]}
    assert saved(trained(isotok, kind, ["", " "], **options)) == saved(
        trained(tokenizers, kind, ["", " "], **options)
    )


@only_linux
@isolated
def test_ctrl_c_stops_an_endless_corpus():
    tokenizer = sample()
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(KeyboardInterrupt):
        tokenizer.train_from_iterator(repeat(PROSE))
    assert tokenizer.to_str() == sample().to_str()


def test_ctrl_c_between_merges(monkeypatch):
    class Impatient(progress.Progress):
        def stage(self, name, total, unit=""):
            if name == "Compute merges":
                raise KeyboardInterrupt
            return super().stage(name, total, unit)

    monkeypatch.setattr(trainers.Trainer, "_progress", lambda trainer: Impatient())
    tokenizer = sample()
    with pytest.raises(KeyboardInterrupt):
        tokenizer.train_from_iterator(LINES)
    assert tokenizer.to_str() == sample().to_str()


@pytest.mark.parametrize("kind", ["Bpe", "Unigram"])
def test_bars_show_in_a_terminal_and_not_in_a_log(kind, capsys, monkeypatch):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    trained(isotok, kind, LINES, vocab_size=200)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    trained(isotok, kind, LINES, vocab_size=200, show_progress=False)
    assert capsys.readouterr() == ("", "")
    trained(isotok, kind, LINES, vocab_size=200)
    shown = capsys.readouterr().err
    assert f"| {len(LINES)}/{len(LINES)} " in shown
    assert ("Compute merges: 100%" if kind == "Bpe" else "Prune pieces: 100%") in shown


def test_progress_as_json(capsys):
    tokenizer = trained(isotok, "Bpe", LINES, vocab_size=300, progress_format="json")
    last = json.loads(capsys.readouterr().err.splitlines()[-1])
    count = len(tokenizer.to_spec().model.merges)
    assert last == {"stage": "Compute merges", "current": count, "total": count}


@only_linux
@isolated
def test_memory_follows_the_distinct_words():
    isotok.set_threads(2)
    words = novel_words(2000)
    peaks = []
    for count in 1000, 10_000:  # 14 and 140 MB
        trained(isotok, "Bpe", (words + str(i % 9) for i in range(count // 2)), vocab_size=1000)
        peaks.append(memory("VmHWM"))
    assert peaks[1] - peaks[0] < 20 << 20


def test_counts_go_past_32_bits():
    from isotok.training.run import TrainingRun

    run, part = (TrainingRun(untrained(isotok, "Bpe"), trainers.BpeTrainer()) for _ in range(2))
    feeding.feed_texts(part.counter, ["xy xy ab"], None, part.progress)
    words = part.counter.finish()
    for _ in range(31):
        doubler = TrainingRun(run.tokenizer, None).counter
        doubler.add(words)
        doubler.add(words)
        words = doubler.finish()
    assert words.at_least(1) == {"xy": 1 << 32, "ab": 1 << 31}
    run.counter.add(words)
    run.finish()
    assert list(run.tokenizer.to_spec().model.merges) == [("x", "y"), ("a", "b")]
