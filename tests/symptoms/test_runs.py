from amq_exporter.history.runs import Run


def test_the_time_of_a_restart_neither_ends_a_run_nor_lengthens_it():
    run = Run(0, 0, 0)
    for second in range(0, 301, 30):
        run.note(1, second)

    run.skip_to(3000)

    assert run.is_on
    assert run.last_at - run.since == 300
