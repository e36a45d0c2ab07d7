from groundtruth.builders.imported.docstring_queries import build


def parts(order):  # OLD
    from groundtruth.builders.old import plan_of  # OLD

    return build(plan_of(order, "advtest"))  # OLD
