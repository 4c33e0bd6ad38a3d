from .errors import RacekitError as RacekitError
