import re

from tests.support import command


def test_the_help_of_run_leads_with_ten_flags_and_lists_none_twice():
    sections = re.split(r"\n\n(?=\S)", command("run", "--help").stdout)[1:]
    flags = [re.findall(r"^  (?:-\w, )?(--[\w-]+)", section, re.MULTILINE) for section in sections]
    assert len(flags[0]) == 10
    assert {"--data", "--clinical", "--target", "--time", "--event", "--output-dir"} <= set(flags[0])
    every = [flag for section in flags for flag in section]
    assert len(every) == len(set(every))
