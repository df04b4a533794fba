"""`glyphtf train`."""

import shutil
from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from glyphtf import architectures
from glyphtf._startup import import_tensorflow_quietly
from glyphtf.cli import common
from glyphtf.cli.common import err
from glyphtf.cli.terminal import printable
from glyphtf.errors import InputError
from glyphtf.files import check_writable


class ClassWeight(StrEnum):
    BALANCED = "balanced"


@common.reads_data
def train(
    data: common.Data,
    model: common.Model,
    valid: Annotated[
        str | None,
        typer.Option(help="Data for the settings and calibration. Default: held out of DATA."),
    ] = None,
    architecture: Annotated[
        str | None,
        typer.Option(
            help=", ".join(architectures.ARCHITECTURES), show_default=architectures.DEFAULT
        ),
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="At most this many.")] = None,
    batch_size: Annotated[int | None, typer.Option(min=1, help="Texts in a step.")] = None,
    max_length: Annotated[
        int | None, typer.Option(min=1, help="Characters read of a text.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="Repeats a run, on a CPU.")] = 0,
    class_weight: Annotated[
        ClassWeight | None, typer.Option(help="Let every label count alike, however rare.")
    ] = None,
    substitutions: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Two columns: what is typed, and what it means."),
    ] = None,
    fonts: common.Fonts = None,
    face: common.Face = None,
    logdir: Annotated[Path | None, typer.Option(help="Write TensorBoard's logs here.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on after an interruption.")] = False,
    base: Annotated[
        Path | None, typer.Option("--from", help="Fine-tune this model. New labels are allowed.")
    ] = None,
    *,
    reading: common.Reading,
) -> None:
    """Train a model on labelled text."""
    common.check_keras_name(model)
    if base and architecture:
        raise InputError("--from keeps the model's architecture. Drop --architecture.")
    check_writable(model)
    architectures.check_name(architecture or architectures.DEFAULT)
    import_tensorflow_quietly()
    from glyphtf.cli.progress import ProgressBar
    from glyphtf.corpus import Corpus, read_corpus, read_pairs, read_shards
    from glyphtf.training import devices, recipe

    is_chief = devices.is_chief(devices.default_strategy())  # a cluster must form before any op

    def described(corpus: Corpus) -> Corpus:
        err.print(printable(corpus.description))
        return corpus

    held_out = described(read_corpus(valid, **reading)) if valid else None
    own_options: dict[str, Any] = (
        {"substitutions": read_pairs(substitutions)} if substitutions else {}
    )
    checkpoints = model.with_name(f"{model.name}.checkpoints")
    if resume and not any(checkpoints.glob("*.npz")):
        err.print(f"{checkpoints} holds nothing to resume, so training starts afresh.")
    with closing(ProgressBar()) as progress:
        trained = recipe.train(
            map(described, read_shards(data, **reading)),
            architecture=architecture or architectures.DEFAULT,
            valid=held_out,
            base=base,
            epochs=epochs,
            batch_size=batch_size,
            seed=seed,
            logdir=logdir,
            checkpoints=checkpoints,
            resume=resume,
            class_weight="balanced" if class_weight else None,
            callbacks=[progress],
            fonts=fonts,
            face=face,
            max_length=max_length,
            **own_options,
        )
    if is_chief:
        trained.save(model)
        shutil.rmtree(checkpoints, ignore_errors=True)
        err.print(f"Saved {model} ({model.stat().st_size / 1e6:.1f} MB).")
