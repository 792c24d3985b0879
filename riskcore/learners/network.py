"""A perceptron with one hidden layer of sigmoid units."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state

from riskcore.learners.base import BinaryClassifier
from riskcore.learners.encoding import Encoding

#: Rows in a step, at least and at most, and the steps that training takes, at least and at most.
BATCH = (32, 256)
STEPS = (500, 3000)


def _layers(flat: np.ndarray, n_inputs: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Views of one vector as the hidden weights (inputs x units), the output weights and the output bias."""
    n_hidden = (len(flat) - 1) // (n_inputs + 1)
    return flat[: n_inputs * n_hidden].reshape(n_inputs, n_hidden), flat[-1 - n_hidden : -1], flat[-1:]


def _sigmoid(x: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * x)  # several times faster than expit in single precision


@dataclass(eq=False, repr=False)
class Network(BinaryClassifier):
    """(inputs + 2) / 2 sigmoid units on inputs scaled to -1 to 1, with no penalty and no early stopping.

    Trained on the log loss by Adam (Kingma and Ba 2015) in mini-batches, at a rate that falls to zero
    from `learning_rate` over the square root of the inputs. `epochs` is held within `STEPS`: a small table
    gets more passes, and a large one fewer.
    """

    epochs: int = 100
    learning_rate: float = 0.2
    random_state: int | None = None

    def _inputs(self, values: np.ndarray) -> np.ndarray:
        return np.column_stack([2 * self.encoding_(values) - 1, np.ones(len(values))])

    def _fit(self, values: np.ndarray, label: np.ndarray, weight: np.ndarray) -> None:
        random = check_random_state(self.random_state)
        self.encoding_ = Encoding.learn(values, self.categorical_, label, weight, "range")
        inputs = self._inputs(values).astype(np.float32)
        target, share = label.astype(np.float32), (weight / weight.mean()).astype(np.float32)
        n_rows, width = inputs.shape
        batch = int(np.clip(n_rows // 12, *BATCH))
        n_steps = int(np.clip(self.epochs * n_rows // batch, *STEPS))
        passes = [random.permutation(n_rows) for _ in range(n_steps * batch // n_rows + 1)]
        batches = np.concatenate(passes)[: n_steps * batch].reshape(n_steps, batch)

        n_hidden = (width + 1) // 2
        # Sigmoids are shallow, so a start that suits tanh is made four times as wide.
        flat = random.uniform(-4, 4, (width + 1) * n_hidden + 1).astype(np.float32) / np.float32(width**0.5)
        gradient, mean, square = np.zeros((3, len(flat)), np.float32)
        hidden, output, bias = _layers(flat, width)
        hidden_gradient, output_gradient, bias_gradient = _layers(gradient, width)
        for step, rows in enumerate(batches, start=1):
            seen = inputs[rows]
            active = _sigmoid(seen @ hidden)
            error = (_sigmoid(active @ output + bias) - target[rows]) * share[rows]
            np.matmul(seen.T, active * (1 - active) * output * error[:, None], out=hidden_gradient)
            np.matmul(error, active, out=output_gradient)
            bias_gradient[0] = error.sum()
            gradient += 1e-12  # keeps the running means of idle units clear of slow subnormal numbers
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient * gradient - square)
            rate = self.learning_rate / width**0.5 * (1 - (step - 1) / n_steps)
            flat -= rate * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step) * mean / (np.sqrt(square) + 1e-6)
        self.hidden_, self.output_, self.bias_ = _layers(flat.astype(np.float64), width)

    def _score(self, values: np.ndarray) -> np.ndarray:
        return expit(_sigmoid(self._inputs(values) @ self.hidden_) @ self.output_ + self.bias_)
