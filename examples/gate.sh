#!/usr/bin/env bash
# Fails unless the seats agree that the changes since the given branch are safe to merge.
set -euo pipefail
git diff --quiet "$1"...HEAD && exit 0
git diff "$1"...HEAD | consensus ask --file - --expect AGREE --thrift --budget 0.5 \
  "This change is safe to merge: it adds no bug, leaks no secret and breaks no interface."
