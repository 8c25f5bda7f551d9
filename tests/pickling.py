import io
import pickle


class _PublicOnly(pickle.Unpickler):
    def find_class(self, module, name):
        if module.startswith("wordvane"):
            assert module in ("wordvane", "wordvane.results", "wordvane.sklearn"), (
                f"{module}.{name}"
            )
        return super().find_class(module, name)


def repickled(value):
    """`value` after a round trip that may use only public names of wordvane."""
    return _PublicOnly(io.BytesIO(pickle.dumps(value))).load()
