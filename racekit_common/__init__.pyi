from .backups import backup_notes as backup_notes, keep_backup as keep_backup, keep_backups as keep_backups
from .cache import (
    NotCachedError as NotCachedError,
    ResultCache as ResultCache,
    cached as cached,
    cached_each as cached_each,
    caching as caching,
    open_cache as open_cache,
    trimming as trimming,
)
from .errors import Failure as Failure, RacekitError as RacekitError, did_you_mean as did_you_mean, nearest as nearest
from .files import (
    file_errors as file_errors,
    file_stem as file_stem,
    is_same_file as is_same_file,
    matching_files as matching_files,
    matching_paths as matching_paths,
    move as move,
    read_file as read_file,
    require_replaceable as require_replaceable,
    require_writable as require_writable,
    resolved as resolved,
    write_file as write_file,
)
from .hashes import content_hash as content_hash, file_hash as file_hash
from .inputs import (
    Stamps as Stamps,
    note_facts as note_facts,
    note_input as note_input,
    note_stamps as note_stamps,
    once_if_large as once_if_large,
    stamp as stamp,
    unwatched as unwatched,
    watching_facts as watching_facts,
    watching_inputs as watching_inputs,
)
from .locks import locked as locked
from .replacement import replace_file as replace_file, replace_files as replace_files
from .settings import (
    check_format as check_format,
    path_in_settings as path_in_settings,
    read_toml as read_toml,
    to_record as to_record,
    where_it_belongs as where_it_belongs,
)
from .toml_text import toml_value as toml_value
from .words import counted as counted, listed as listed, quoted as quoted
from .workers import (
    Progress as Progress,
    as_in_a_worker as as_in_a_worker,
    collect_seldom as collect_seldom,
    in_background as in_background,
    in_threads as in_threads,
    no_progress as no_progress,
    parallel_map as parallel_map,
)
