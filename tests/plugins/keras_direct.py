"""The oracle of test_keras.py: both networks through a plain `fit` and `predict`. The family's own Python runs it."""

import sys

import keras
import numpy as np
from keras import layers, regularizers


def dnn():
    return [
        layers.Dropout(0.1),
        layers.Dense(16, activation="elu", kernel_regularizer=regularizers.L2(0.1)),
        layers.BatchNormalization(),
        layers.Dropout(0.1),
        layers.Dense(16, activation="elu", kernel_regularizer=regularizers.L2(0.1)),
        layers.BatchNormalization(),
        layers.Dropout(0.1),
    ]


def snn():
    return [
        layers.AlphaDropout(0.2),
        layers.Dense(16, activation="selu", kernel_regularizer=regularizers.L2(0.01)),
        layers.AlphaDropout(0.2),
    ]


def probabilities(hidden, train, codes, test, **options):
    keras.utils.set_random_seed(7)
    model = keras.Sequential([keras.Input(train.shape[1:]), *hidden(), layers.Dense(3, activation="softmax")])
    model.compile(optimizer="adam", loss="sparse_categorical_crossentropy")
    model.fit(train, codes, verbose=0, **options)
    return model.predict(test, verbose=0)


def estimates(hidden, train, values, test):
    keras.utils.set_random_seed(7)
    model = keras.Sequential([keras.Input(train.shape[1:]), *hidden(), layers.Dense(1)])
    model.compile(optimizer="adam", loss="mse")
    model.fit(train, (values - values.mean()) / values.std(), verbose=0, epochs=10, batch_size=16)
    own, new = np.split(model.predict(np.vstack([train, test]), batch_size=100, verbose=0)[:, 0], [len(train)])
    return np.polyval(np.polyfit(own, values, 1), new)


if __name__ == "__main__":
    train, codes, test = np.load(sys.argv[1]).values()
    scaled_train, scaled_test = ((values - train.mean(axis=0)) / train.std(axis=0) for values in (train, test))
    np.savez(
        sys.argv[2],
        dnn=probabilities(dnn, scaled_train, codes, scaled_test, epochs=100, batch_size=200),
        snn=probabilities(snn, train, codes, test, epochs=10, batch_size=16),
        regression=estimates(snn, train, 50 + 10 * train[:, 0], test),
    )
