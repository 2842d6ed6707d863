"""Choosing the over-relaxation factor omega while the sweeps run."""

from math import sqrt

_FIRST, _LARGEST = 1.5, 1.995


class Relaxation:
    """Raises omega towards the value that Young's theory of SOR gives for the observed rate.

    The best omega runs from 1.4 for SRF to nearly 2 for CCF or a long chain of unlabelled faces.
    Any value below 2 converges, so a poor estimate costs only time.
    """

    def __init__(self) -> None:
        self.omega = 1.0  # From F = 0 there is no direction to go further in.
        self._steps: list[float] = []

    def observe(self, step: float) -> None:
        """Take note of a sweep's squared step, and set `omega` for the next."""
        omega, steps = self.omega, self._steps
        steps.append(step)
        if omega == 1:
            self.omega, self._steps = _FIRST, []
            return
        # The rate means little until the jolt of the last change has died down.
        wait = round(1 / (2 - omega))
        if len(steps) <= 2 * wait or not 0 < step < steps[-1 - wait]:
            return
        rate = (step / steps[-1 - wait]) ** (0.5 / wait)
        # At the best omega or above it, the rate is about omega - 1.
        if rate > (omega - 1) ** 0.7:
            jacobi_rate = (rate + omega - 1) / (omega * sqrt(rate))
            best = 2 / (1 + sqrt(max(1 - jacobi_rate**2, 0)))
            self.omega, self._steps = min(best, (omega + 2) / 2, _LARGEST), []
