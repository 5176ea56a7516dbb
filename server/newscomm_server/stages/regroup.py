"""Sort the originals of a source that an earlier release made, which may hold several books."""

from newscomm_server.folders.grouping import Neighbours, name_apart
from newscomm_server.folders.layout import LOOSE, watch_folders
from newscomm_server.library import jobs, regrouping
from newscomm_server.stages.import_file import check_that_it_answers, read_missing_tags
from newscomm_server.stages.workers.task import Task


def work(task: Task) -> None:
    library, source_id = task.library, int(task.job.subject)
    files = regrouping.members(library, source_id)
    paths = {
        folder: some
        for folder in watch_folders(library.home)
        if (some := [one.path for one in files if one.path.is_relative_to(folder.path)])
    }
    for folder, some in paths.items():
        check_that_it_answers(folder.path, some[0])
        read_missing_tags(task, Neighbours(library, folder, source_id, some))
    with library.change():
        for folder, some in paths.items():
            Neighbours(library, folder, source_id, some).regroup()
        for kind in LOOSE:
            name_apart(library, kind)
        jobs.finish(library, task.job)
