"""The export and the configuration that are committed under exported/."""

from pathlib import Path

from google.protobuf import text_format
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

EXPORTED = Path(__file__).parents[2] / "exported"


def test_the_configured_model_answers(serve):
    text = (EXPORTED / "models.config").read_text(encoding="utf-8")
    (config,) = text_format.Parse(text, ModelServerConfig()).model_config_list.config
    assert "- ./:/models:ro" in (EXPORTED / "compose.yaml").read_text(encoding="utf-8")
    sample = serve(EXPORTED / Path(config.base_path).relative_to("/models") / "1")
    labels = sample(["熊猫", "ラーメン", "기차"])["label"].tolist()
    assert labels == ["Animals & Nature", "Food & Drink", "Travel & Places"]
