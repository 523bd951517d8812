# It needs tools of its own, so it runs only when named, as `make test-second-opinion` does.
collect_ignore = ["test_deployed.py"]
