"""A backend's model, as an object that passes for one of `tokenizers`.

A real one would be a second copy of the tables, and slower to make than the whole backend.
"""

import functools
from typing import Any

import tokenizers

from isotok.integrations.stock_stages import stock_stage


class ModelProxy:
    """What isotok's own view lacks is read from a real model. Setting it retires the backend."""

    _backend: Any
    _view: Any

    def __init__(self, backend: Any, view: Any) -> None:
        vars(self).update(_backend=backend, _view=view)

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """For isinstance."""
        return getattr(tokenizers.models, type(self).__name__)

    def __getattr__(self, name: str) -> Any:
        is_missing = name == "get_trainer" or not hasattr(self._view, name)
        if is_missing and hasattr(self.__class__, name):
            return getattr(self._real(), name)
        return getattr(self._view, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if hasattr(self._view, name) or not hasattr(self.__class__, name):
            setattr(self._view, name, value)
        else:
            model = self._backend.retire(f"isotok has no `{name}` for a model").model
            vars(self)["_view"] = model
            setattr(model, name, value)

    def __getstate__(self) -> Any:
        return self._view.__getstate__()

    def __reduce__(self) -> Any:
        return self._real().__reduce_ex__(2)

    def __repr__(self) -> str:
        return repr(self._view)

    def _real(self) -> Any:
        return stock_stage("model", self._view._record)


@functools.cache
def _proxy_class(name: str) -> type[ModelProxy]:
    return type(name, (ModelProxy,), {"__module__": __name__})


def model_proxy(backend: Any, view: Any) -> ModelProxy:
    """transformers reads the name of a model's type."""
    return _proxy_class(type(view).__name__)(backend, view)
