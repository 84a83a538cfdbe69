"""Makes versions of the uploads that wait in a league, and gives each upload its verdict."""

import shutil
import traceback
from dataclasses import replace
from pathlib import Path

from tourney._errors import BotFailure, InputError, TourneyError
from tourney._file_names import SERVING_LOCK, UNPACKED
from tourney.config.model import Bot, LeftOut, Receipt
from tourney.config.names import folded
from tourney.config.places import short_path
from tourney.intake import unpacked
from tourney.intake.bot_list import entry_at, patterns_of
from tourney.intake.bots import Context
from tourney.league import settings
from tourney.league.entries import Entries, with_own_paths
from tourney.store import RunWriter
from tourney.store.lock import try_lock
from tourney.store.uploads import Upload, Uploads, UploadVerdict
from tourney.web.redact import redactor


def take_left_over(league: RunWriter, entries: Entries) -> None:
    """Take the uploads that a stopped `tourney serve` has left waiting."""
    if Uploads(league.path).waiting() and (lock := try_lock(league.path / SERVING_LOCK)):
        with lock:
            take_waiting(league, entries)


def take_waiting(league: RunWriter, entries: Entries) -> None:
    """Take each waiting upload, in the order of arrival.

    One that fails through no fault of its own, as on a full disk, goes on waiting.
    """
    uploads = Uploads(league.path)
    for upload in uploads.waiting():
        try:
            league.refresh()
            uploads.decide(upload, _verdict(upload, league, entries))
        except (TourneyError, OSError) as error:
            entries.warn_once(f"Upload {upload.number} of {upload.entrant} must wait: {error}")
        except Exception:  # No one file may stop the uploads of all others.
            entries.warn_once(
                f"Upload {upload.number} of {upload.entrant} hit a bug:\n{traceback.format_exc()}"
            )


def _verdict(upload: Upload, league: RunWriter, entries: Entries) -> UploadVerdict:
    listing, uploads = settings.update(league), Uploads(league.path)
    receipt = _receipt(upload, league)
    later = (each for each in uploads.of_entrant(upload.entrant) if each.number > upload.number)
    if any(
        each.verdict
        and not each.verdict.is_refusal
        and not _receipt(each, league).is_late(league.config.deadline)
        for each in later
    ):
        return UploadVerdict("A later upload has taken its place.")
    if not upload.file:
        return _go_back(upload, league, entries)

    file = uploads.file_of(upload).absolute()
    try:
        bot = _read(file, upload.entrant, listing)
        late = receipt.is_late(league.config.deadline)
        entered = entries.add(replace(bot, name=upload.entrant, receipt=receipt, late=late))
    except BotFailure as failure:
        reason = with_own_paths(league, failure.reason)
        for folder in (str(file.parent), short_path(file.parent)):
            reason = unpacked.without_inner_paths(reason).replace(f"{folder}/", "")
        entries.refuse(LeftOut(upload.entrant, reason, failure.kind, receipt=receipt))
        return UploadVerdict(f"It is refused.\n{redactor(league)(reason)}", is_refusal=True)
    finally:
        shutil.rmtree(file.parent / UNPACKED, ignore_errors=True)

    version = league.catalogue.versions[entered.version]
    if league.config.bots[entered.version].is_held:
        return UploadVerdict(f"It came late, and is kept as {version.name}.", version=version.name)
    if version.retired or (late and not entered.is_new):
        return UploadVerdict(f"It is the same as {version.name}, and changes nothing.", is_refusal=True)
    return UploadVerdict(f"It became {version.name}.", version=version.name)


def _read(file: Path, entrant: str, listing: settings.LeagueSettings) -> Bot:
    """Read an upload as one entry, with the keys of the league's first pattern. Raises BotFailure."""
    pattern = next(iter(patterns_of(listing.form.bots, listing.place)), None)
    context = replace(Context.of(listing.config), home=file.parent)
    try:
        return entry_at(file, listing.place, context, pattern, may_be_download=False)
    except InputError as error:
        raise BotFailure(entrant, str(error), "files") from None


def _receipt(upload: Upload, league: RunWriter) -> Receipt:
    """Return an upload's receipt. It keeps what has named the entrant, so that an alias stays."""
    is_on_roster = any(folded(each.entrant) == folded(upload.entrant) for each in league.config.roster)
    earlier = settings.receipts(league).get(upload.entrant) or Receipt("roster" if is_on_roster else "")
    return replace(earlier, late=False, submitted=upload.arrived, notes=())


def _go_back(upload: Upload, league: RunWriter, entries: Entries) -> UploadVerdict:
    versions, name = league.catalogue.versions, f"{upload.entrant}@{upload.revision}"
    for index in league.catalogue.of_entrant(upload.entrant):
        if versions[index].revision == upload.revision and not versions[index].retired:
            entries.hand_in(index)
            return UploadVerdict(f"You went back to {name}.", version=name)
    return UploadVerdict(f"{name} could not play.", is_refusal=True)
