"""Vendors' refusals, in the shape and the words that each sends."""

from tests.fake import Reply
from tests.support import rejection


def gemini(message, quota_id=None, value="20"):
    violation = {"quotaId": quota_id, "quotaValue": value}
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0s"},
    ]
    error = {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED"}
    return Reply(status=429, body={"error": error | ({"details": details} if quota_id else {})})


def gemini_quota(period, limit):
    return gemini(
        "You exceeded your current quota, please check your plan and billing details.\n* Quota "
        f"exceeded for metric: generate_content_free_tier_requests, limit: {limit}",
        f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier",
        str(limit),
    )


def cohere_trial(allowance):
    message = (
        f"You are using a Trial key, which is limited to {allowance}. You can continue to use the "
        "Trial key for free or upgrade to a Production key with higher rate limits."
    )
    return Reply(status=429, body={"id": "1", "message": message})


def groq(status, measure, figures):
    start = "Request too large" if status == 413 else "Rate limit reached"
    message = f"{start} for model `m` in organization `org_1` on {measure}: {figures}"
    error = {"message": message, "type": "tokens", "code": "rate_limit_exceeded"}
    return Reply(status=status, body={"error": error})


def openrouter(status, message, raw):
    error = {"code": status, "message": message, "metadata": {"raw": raw}}
    return Reply(status=status, body={"error": error})


UPSTREAM = openrouter(
    429,
    "Provider returned error",
    "minimax/m is temporarily rate-limited upstream. Please retry shortly, or add your own key",
)
GEMINI_DAILY = gemini_quota("Day", 20)
FREE_MODELS_DAILY = rejection(
    429, "Rate limit exceeded: free-models-per-day. Add 10 credits to unlock 1000 requests per day"
)
TRIAL_MINUTE = cohere_trial("20 API calls / minute")
NOT_IN_FREE_TIER = rejection(
    403, "Free tier users do not have access to this model. Upgrade to paid credits."
)
