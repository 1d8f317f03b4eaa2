from tests.app.conftest import mate, open_app

__all__ = ["mate", "open_app"]
