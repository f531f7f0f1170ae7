"""Build the manual from the repository's root, so that its links are those of a clone."""

from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
PUBLISHED = ("*.md", "LICENSE", "*.cff", "docs/*.md", "results/**/*.*", "agents/*.py", "train/*.py")


def on_files(files: Files, config: Any) -> Files:
    theme = [file for file in files if file.src_dir != config.docs_dir]
    paths = [path.relative_to(ROOT) for pattern in PUBLISHED for path in ROOT.glob(pattern)]
    ours = [File(path.as_posix(), str(ROOT), config.site_dir, False) for path in paths]
    return Files(theme + ours)
