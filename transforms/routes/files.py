"""The route through files. A worker leaves its request in the work store, and the launcher gathers them."""

from gift.runtime.completions import Completion
from gift.transforms.routes.route import Answer, Request, Route

FOLDER = "waiting"
WAITING = Completion("", 0, "its request is waiting for a reply")


def custom_id(request: Request) -> str:
    return f"{request.source_id}-{request.key}"


class FileRoute(Route):
    def _fetch(self, request: Request) -> Answer:
        self._store.put(f"{FOLDER}/{custom_id(request)}", request.body)
        return Answer(WAITING)
