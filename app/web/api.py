"""The JSON endpoints: Hugging Face's text classification, and whole detections."""

from typing import Annotated

from pydantic import BaseModel, Field, PositiveInt, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse

from layervote.checking import check_in_groups
from layervote.modeling.detection import HUMAN, MACHINE
from layervote.results import UNREAD, Result
from layervote.web.limits import within_limits


class Parameters(BaseModel):
    top_k: PositiveInt | None = None


class Query(BaseModel):
    inputs: str | Annotated[list[str], Field(fail_fast=True)]
    parameters: Parameters | None = None


async def classify(request: Request) -> JSONResponse:
    """For each text, its labels from the likeliest down."""
    if len(request.app.state.detector.labels) > 2:
        raise HTTPException(400, "This model names generators. Ask POST /detect for its verdicts.")
    query, results = await _answer(request)
    top_k = query.parameters.top_k if query.parameters else None
    return JSONResponse([_ranked_labels(result.detection.score)[:top_k] for result in results])


async def detect(request: Request) -> JSONResponse:
    """For each text, a row as in `--format jsonl`, whose id is its place in the request."""
    _, results = await _answer(request)
    return JSONResponse([result.as_row() for result in results])


async def _answer(request: Request) -> tuple[Query, list[Result]]:
    query = _parse(await request.body())
    texts = [query.inputs] if isinstance(query.inputs, str) else query.inputs
    inputs = list(within_limits(Result(n, text, UNREAD) for n, text in enumerate(texts, 1)))
    groups = check_in_groups(inputs, request.app.state.detector, (), explain=False)
    return query, await run_in_threadpool(lambda: [result for group in groups for result in group])


def _parse(body: bytes) -> Query:
    try:
        return Query.model_validate_json(body)
    except ValidationError as error:
        problem = error.errors(include_input=False)[-1]
        place = "".join(f"{field}: " for field in problem["loc"][:1])
        expected = 'Send {"inputs": "a text"} or {"inputs": ["texts"]}.'
        raise HTTPException(400, f"{place}{problem['msg']}. {expected}") from error


def _ranked_labels(score: float) -> list[dict[str, str | float]]:
    human: dict[str, str | float] = {"label": HUMAN, "score": 1 - score}
    machine: dict[str, str | float] = {"label": MACHINE, "score": score}
    return [machine, human] if score > 0.5 else [human, machine]
