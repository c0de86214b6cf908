import subprocess
import sys

MODULE = """
import sys

import numpy as np

from disentangler.compiling import compiled


@compiled
def last(record, depth):
    for _ in range(depth):  # Too long to inline.
        print("", "", "", "")
    return 2 * record.values[len(record.values) - 1]


@compiled
def outer(records, depth):
    return last(records[0], depth)


for size in map(int, sys.argv[1:]):
    records = np.zeros(1, [("values", np.int64, size)])
    records["values"] = np.arange(size)
    print(outer(records, 1), end=" ")
"""


def test_code_kept_by_different_processes_for_different_layouts_is_not_mixed_up(tmp_path):
    (script := tmp_path / "script.py").write_text(MODULE)

    def run(*sizes):
        return subprocess.check_output([sys.executable, script, *sizes], text=True).split()

    assert [run("3"), run("5"), run("3", "5")] == [["4"], ["8"], ["4", "8"]]
