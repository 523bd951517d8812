"""Models are built on first use, which in a worker comes on several threads at once."""

import time

from tests.support.harness import at_once

from pushkeep.fields import Model


def test_threads_that_first_use_a_model_together_share_one_build():
    builds = []

    class SlowToBuild(Model):
        name: str

        @classmethod
        def __get_pydantic_core_schema__(cls, source, handler):
            builds.append(cls)
            time.sleep(0.05)
            return handler(source)

    read = at_once(*[lambda: SlowToBuild.model_validate({"name": "Ada"})] * 8)

    assert [each.name for each in read] == ["Ada"] * 8
    assert len(builds) == 1
