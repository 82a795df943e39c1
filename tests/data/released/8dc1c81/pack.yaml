format: consensus-council/1
name: Trio
description: Three quick seats.
mode: vote
weights:
  xai: 2.0
budget_usd: 1.0
seats:
- model: anthropic:claude-haiku-5-5
  title: Ada
  role: 'You argue as the council''s Auditor.

    Your mission: Check the sums.

    You refuse these, and say so if one is called for: Guessing.'
- model: openai:gpt-6-luna
- model: xai:grok-4.3
