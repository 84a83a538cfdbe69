"""`tourney view`."""

import click

from tourney.cli import options, tunings, web_server


@click.command("view")
@options.run_argument
@web_server.server_options
def command(run: str, port: int, browser: bool) -> None:
    """Look at a run in the browser, with every replay, or at a tuning.

    The page follows a run that is still going. Only this machine can reach it.
    """
    from tourney.web.live import LiveRun
    from tourney.web.server import serving

    if folder := tunings.find(run):
        from tourney.web.tuning import routes

        with serving(routes(folder), port) as address:
            web_server.announce_and_wait(address, browser)
        return
    with (
        options.read(run) as reader,
        serving(LiveRun(reader).routes(), port) as address,
    ):
        web_server.announce_and_wait(address, browser)
