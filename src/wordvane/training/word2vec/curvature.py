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
    model, (inputs, outputs) = plan.model, (table[plan.typical] for table in tables)
    if plan.composition is not None:
        compose_words(tables[0], plan.composition, plan.typical, inputs)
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


def _curvature(others: Floats, dim: int, settled: float) -> Curvature:
    rows = np.nan_to_num(others[:, :dim].astype(float), posinf=0, neginf=0)
    with one_blas_thread():
        if dim <= len(rows):
            moments, directions = (part.T[::-1] for part in np.linalg.eigh(rows.T @ rows))
        else:
            _, singular, directions = np.linalg.svd(rows, full_matrices=False)
            moments = singular**2
    count, moments = min(_AXES, dim // 2), np.maximum(moments, 1e-30)
    axes = new_table(count, dim)
    axes[:, :dim] = directions[:count]
    # The first direction, the rows' mean, is far steeper than the rest, so it is left out.
    typical = moments[1:].sum() / (dim - 1) if count else moments[0]
    steepness = np.append(moments[:count], moments[count:].sum() / (dim - count)) / typical
    return Curvature(axes, steepness, settled)
