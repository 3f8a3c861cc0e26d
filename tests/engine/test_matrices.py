import gc

from harness.engine.planning.task_data import LoadedData


def test_no_matrix_outlives_its_run(run):
    def in_memory():
        gc.collect()
        return {id(found) for found in gc.get_objects() if isinstance(found, LoadedData)}

    before = in_memory()
    results = run(algorithms="debug/centroid", iterations=2, jobs=1)
    assert results.record["fits"]["computed"] == 4
    assert in_memory() <= before
