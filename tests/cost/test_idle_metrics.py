"""A metric is billed for the hours in which it is sent, so the idle cost rests on this count."""

from benchmarks import prices


def test_an_idle_stack_sends_as_many_series_as_are_priced(stack):
    stack.sweep()
    stack.advance(minutes=5)
    series = {
        (metric["Name"], *(line[name] for name in group["Dimensions"][0]))
        for line in stack.metrics
        for group in line["_aws"]["CloudWatchMetrics"]
        for metric in group["Metrics"]
    }
    assert len(series) == prices.IDLE_METRIC_SERIES
