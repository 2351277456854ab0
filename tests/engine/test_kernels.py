import pytest
from generate.cases import SCALE
from processes import run_python

from isotok.engine.kernel import available_kernels, kernel_name


@pytest.mark.parametrize("name", ["portable", "avx2", "avx512"])
def test_each_kernel_agrees_with_the_reference(name):
    if name not in available_kernels():
        pytest.skip(f"this processor cannot run the {name} kernel")
    shown = "from isotok.engine.kernel import kernel; print(type(kernel()).__module__)"
    assert run_python("-c", shown, ISOTOK_KERNEL=name).strip().endswith(name)
    if name != kernel_name():  # which all other tests use
        tests = ["-m", "pytest", "-xq", "tests/engine/test_random_pipelines.py"]
        run_python(*tests, ISOTOK_KERNEL=name, ISOTOK_TEST_SCALE=str(SCALE / 5))


def test_an_unknown_kernel_is_refused(monkeypatch):
    monkeypatch.setenv("ISOTOK_KERNEL", "mmx")
    with pytest.raises(ValueError, match=r"ISOTOK_KERNEL is 'mmx'.*portable"):
        kernel_name()
