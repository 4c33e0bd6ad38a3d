"""The API's errors, apart from its other types so that catching one loads nothing."""

from racekit_common import Failure as Failure, RacekitError as RacekitError
