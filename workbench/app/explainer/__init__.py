"""The model that the explainer's and the tracing panels share. It has no widgets.

Start at `explainer.Explainer`, which puts the parts together. Each part knows only those before it:
`choices`, `current` (the task on show), `study_cache`, `shared_oracle`, `answers`, `questions` and `trial`.
"""
