from tests.submissions.with_model.models.fixtures import scripted, tiny  # noqa: F401
