"""The settings as the page sees and changes them. A key goes in, and never comes back out."""

from typing import Any
from urllib.parse import urlsplit

from consensus.base.refusal import Refusal, refusing_invalid
from consensus.base.schema import Data
from consensus.calls.availability import locate, obstacle
from consensus.config import court
from consensus.config.settings import PAGE, RouteChoices, RouteName, Saved, Settings
from consensus.requests.schema import Seat
from consensus.runs.result import Rank
from consensus.seating.line_up import as_seated, built_in_models, own_line_up
from llm_providers.contract import Endpoint
from llm_providers.routes import ROUTES, TERMS_DATE


class RouteView(Data):
    name: str
    label: str
    added: bool
    needs_key: bool
    usable: bool
    key_source: str | None
    key_locked: bool  # it is set outside the page, which can't override it
    address: str
    address_locked: bool
    key_page: str | None
    terms: str | None
    concurrency: int | None
    requests_per_minute: int | None
    free_tier: bool
    local: bool


class NewRoute(RouteChoices):
    name: RouteName


class SeatView(Data):
    model: str
    seated: bool


class View(Data):
    name: str
    welcomed: bool
    offline: bool
    offline_locked: bool
    free_only: bool
    budget_usd: float
    terms_date: str = TERMS_DATE
    routes: list[RouteView]
    seats: list[SeatView]
    own_seats: bool
    ranks: list[Rank]


def view(settings: Settings) -> View:
    saved, seated = settings.saved, built_in_models(settings)
    sitting = as_seated([Seat(model=m) for m in seated], settings)
    own = own_line_up(settings)
    providers = [m.provider for m in sitting] or [m.partition(":")[0] for m in court.SEATS]
    return View(
        **saved.model_dump(include={"name", "welcomed", "free_only", "budget_usd"}),
        offline=settings.offline,
        offline_locked=settings.offline_variable is not None,
        routes=[
            _route(e, settings) for e in settings.endpoints.values() if e.route.name != "local"
        ],
        seats=[SeatView(model=m, seated=not obstacle(m, settings)) for m in own or seated],
        own_seats=bool(own),
        ranks=[Rank.of(name, settings.weight(name)) for name in dict.fromkeys(providers)],
    )


def change(settings: Settings, patch: Any) -> None:
    settings.save(lambda saved: changed(settings, saved, patch))


def add_route(settings: Settings, route: NewRoute) -> None:
    """Under a name that is taken, it would replace that route's address and key."""

    def added(saved: Saved) -> Saved:
        if route.name in ROUTES | saved.routes:
            raise Refusal(
                f"There is already a provider named '{route.name}'. Choose another name.",
                409,
                "taken",
            )
        return changed(
            settings, saved, {"routes": {route.name: route.model_dump(exclude={"name"})}}
        )

    settings.save(added)


def changed(settings: Settings, saved: Saved, patch: Any) -> Saved:
    """Applies the fields given. Routes and weights are merged by name, and null removes one."""
    if not isinstance(patch, dict) or not all(
        isinstance(patch.get(name, {}), dict) for name in ("routes", "weights")
    ):
        raise Refusal("Send the settings to change as a JSON object.")
    fields = saved.model_dump()
    routes = {
        name: None
        if route is None
        else _changed_route(name, fields["routes"].get(name, {}), route, settings)
        for name, route in patch.get("routes", {}).items()
    }
    merged = {"routes": routes, "weights": patch.get("weights", {})}
    for field, entries in merged.items():
        merged[field] = {k: v for k, v in (fields[field] | entries).items() if v is not None}
    if "seats" in patch:
        fields["replacements"] = {}  # a chosen line-up is taken as it is
    with refusing_invalid("The setting"):
        new = settings.with_marks_bound(Saved.model_validate(fields | patch | merged))
    for name, route in routes.items():
        if route and route.get("free_tier") and not new.routes[name].free_tier_of:
            raise Refusal("A free-tier mark belongs to a key. Save the key first.")
    # A seat whose route has gone must not stand in the way of changing the others.
    for model in set(new.seats or ()) - set(saved.seats or ()):
        locate(model, settings.supposing(new))
    return new


def _changed_route(
    name: str, old: dict[str, Any], patch: Any, settings: Settings
) -> dict[str, Any]:
    with refusing_invalid("The setting"):
        given = RouteChoices.model_validate(patch).model_dump(exclude_unset=True)
    if "base_url" in given and given["base_url"] != old.get("base_url"):
        key = settings.key(ROUTES[name]) if name in ROUTES else None
        if key and key.layer != PAGE:
            raise Refusal(
                f"The key is from {key!r}, so set {name.upper()}_BASE_URL beside it.", 409
            )
        old = old | {"key": None}  # it was given for the old address
    if name not in ROUTES and not (old | given).get("base_url"):
        raise Refusal(f"The route '{name}' needs an address, such as http://localhost:8080/v1.")
    if "free_tier" in given or not old.get("free_tier_of"):
        old = old | {"free_tier": False, "free_tier_of": None}
    return old | given


def _route(endpoint: Endpoint, settings: Settings) -> RouteView:
    route = endpoint.route
    key, address = settings.key(route), settings.address(route)
    key_locked = bool(key and key.layer != PAGE)
    url = urlsplit(endpoint.base_url)
    return RouteView(
        name=route.name,
        label=route.label,
        added=route.name not in ROUTES,
        needs_key=route.needs_key,
        usable=endpoint.usable,
        key_source=repr(key) if key else None,
        key_locked=key_locked,
        address=url._replace(netloc=url.netloc.rpartition("@")[2], query="").geturl(),
        address_locked=key_locked or bool(address and address.layer != PAGE),
        key_page=route.key_page,
        terms=route.terms,
        concurrency=endpoint.concurrency,
        requests_per_minute=endpoint.requests_per_minute,
        free_tier=endpoint.free_tier,
        local=route.local,
    )
