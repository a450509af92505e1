"""Helpers for plugins' readers, pages, commands and statistics. Nothing here needs torch."""

# ruff: noqa: F401

from causalnlp.data import input_limits
from causalnlp.data.cell_values import is_empty, is_scalar, parse_literal
from causalnlp.data.cells import Columns
from causalnlp.data.confounder import ColumnNames, column_cells, columns_title
from causalnlp.data.holding_out import plain
from causalnlp.data.joined_texts import is_filler, joined_text, listed_columns
from causalnlp.data.label_sheets import is_sheet
from causalnlp.data.labels import LabelSet, label_key, label_names, spelling_of
from causalnlp.data.opinion_lists import POLAR_LABELS, SENTIMENTS, merge_opinions, sentiment_name
from causalnlp.data.parser import Parser
from causalnlp.data.plurals import noun_key
from causalnlp.data.readers.reader import (
    NO_ASPECTS,
    STANDARD_INPUT,
    Category,
    Unclear,
    column_key,
    opened,
    unzipped_name,
)
from causalnlp.data.readers.text_columns import (
    TEXT_NAMES,
    cells_by_column,
    find_text_columns,
    mean_words,
    text_columns,
)
from causalnlp.data.reading_notes import BadRow, BadRows, Notes, warn
from causalnlp.data.slice_columns import cell_text
from causalnlp.data.sources import Reading, Source, read_rows
from causalnlp.data.spans import mentions
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.data.words import holding, split_words, word_places
from causalnlp.diagnosis.perturbation import build_perturbations
from causalnlp.errors import did_you_mean, reading
from causalnlp.evaluation.bootstrap import wilson_interval
from causalnlp.evaluation.calibration import fit_temperature
from causalnlp.evaluation.predictions import BATCH
from causalnlp.inference.language_check import language_of
from causalnlp.output.files import (
    atomically,
    read_versioned,
    replacing_folder,
    restore_folder,
    write_json,
)
from causalnlp.output.html import Axis, templates_of
from causalnlp.output.progress import Progress
from causalnlp.output.terminal import printable, show, show_json, show_table
from causalnlp.output.writers import write_rows
from causalnlp.output.xlsx import typed, write_tables
from causalnlp.recipes import yaml_text
from causalnlp.recipes.layers import Overrides, reading_options
from causalnlp.recipes.model_names import model_checksum
from causalnlp.registration.command_flags import AsJson, Device, Plugins, ReadingWords

__all__ = [name for name in dir() if not name.startswith("_")]
