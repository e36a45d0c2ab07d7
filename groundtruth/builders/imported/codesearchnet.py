from groundtruth.builders.imported.docstring_queries import build


def parts(order):  # noqa: ANN001, ANN201  # OLD
    from groundtruth.builders.old import plan_of  # OLD

    return build(plan_of(order, "codesearchnet"))  # OLD
