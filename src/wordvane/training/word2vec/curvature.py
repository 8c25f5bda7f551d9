"""How steeply the loss curves in each direction, which the merge of replicas' changes needs.

A row's Hessian is about proportional to the second moment of the other table's rows.
"""

import numpy as np

from wordvane.kernels.merging import Curvature
from wordvane.kernels.subwords import compose_words
from wordvane.kernels.tables import new_table
from wordvane.training.word2vec.worker import TrainingPlan
from wordvane.util.arrays import Floats
from wordvane.util.threads import one_blas_thread

_AXES = 16
_FEW_WORDS = 1000


def curvatures(plan: TrainingPlan, tables: tuple[Floats, Floats]) -> list[Curvature]:
    """For the input table and the output table, with `settled` for a learning rate of 1."""
    model, (inputs, outputs) = plan.model, _typical_rows(plan, tables)
    # At its optimum a row still jitters, by a variance of about twice the rate in each direction.
    settled = 2.4 * model.dim
    # An input that is one of several in a mean takes more steps to settle.
    slower = 1.5 if model.averages_window or model.subwords else 1
    both = _curvature(outputs, model.dim, slower * settled), _curvature(inputs, model.dim, settled)
    if len(plan.keep) >= _FEW_WORDS:
        return list(both)
    # A few words pin down only the tables' product, and steps that differ by direction would
    # shear one table against the other. So every direction is taken for the steepest.
    return [Curvature(axes[:0], steepness[:1], settled) for axes, steepness, settled in both]


def steepest(
    plan: TrainingPlan, tables: tuple[Floats, Floats]
) -> list[tuple[Floats, float, float]]:
    """For each table, its steepest axis, and the other table's second moment along and across it.

    Half of the second largest moment serves for all other directions, and does not yet overshoot.
    """
    found = []
    for others in reversed(_typical_rows(plan, tables)):
        moments, directions = _spectrum(others, plan.model.dim)
        axis = np.zeros(others.shape[1], np.float32)
        axis[: plan.model.dim] = directions[0]
        across = moments[:2][-1] / 2 if len(plan.keep) >= _FEW_WORDS else moments[0]
        found.append((axis, moments[0] / len(others), across / len(others)))
    return found


def _typical_rows(plan: TrainingPlan, tables: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    inputs, outputs = (table[plan.typical] for table in tables)
    if plan.composition is not None:
        compose_words(tables[0], plan.composition, plan.typical, inputs)
    return inputs, outputs


def _spectrum(others: Floats, dim: int) -> tuple[Floats, Floats]:
    """The eigenvalues and eigenvectors of the rows' summed outer products, the largest first."""
    rows = np.nan_to_num(others[:, :dim].astype(float), posinf=0, neginf=0)
    with one_blas_thread():
        if dim <= len(rows):
            moments, directions = np.linalg.eigh(rows.T @ rows)
            return moments[::-1], directions.T[::-1]
        _, singular, directions = np.linalg.svd(rows, full_matrices=False)
        return singular**2, directions


def _curvature(others: Floats, dim: int, settled: float) -> Curvature:
    moments, directions = _spectrum(others, dim)
    count, moments = min(_AXES, dim // 2), np.maximum(moments, 1e-30)
    axes = new_table(count, dim)
    axes[:, :dim] = directions[:count]
    # The first direction, the rows' mean, is far steeper than the rest, so it is left out.
    typical = moments[1:].sum() / (dim - 1) if count else moments[0]
    steepness = np.append(moments[:count], moments[count:].sum() / (dim - count)) / typical
    return Curvature(axes, steepness, settled)
