"""Defines `tourney view`."""

import click

from tourney.cli import human_play, options, tunings, web_server


@click.command("view")
@options.run_argument
@web_server.server_options
def command(run: str, port: int, browser: bool) -> None:
    """Look at a run in the browser, with every replay, or at a tuning.

    The page follows a run that is still going. Only this machine can reach it, and only by the secret
    address that is printed.
    """
    from tourney.web.play_on import PlayableRun
    from tourney.web.server import serving

    if folder := tunings.find(run):
        from tourney.web.tuning import routes

        with serving(routes(folder), port) as served:
            web_server.announce_and_wait(served, browser)
        return
    with options.read(run) as reader:
        pages = PlayableRun(reader)
        with serving(pages.routes, port) as served:
            web_server.announce_and_wait(served, browser, until=lambda: pages.human_match is not None)
            if pages.human_match:
                human_play.play_until_stopped(pages.human_match, remember=False)
