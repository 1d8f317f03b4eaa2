from tests.crew.own import own, plain_git

__all__ = ["own", "plain_git"]
