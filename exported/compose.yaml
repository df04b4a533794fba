# docker compose -f exported/compose.yaml up
name: glyphtf
services:
  serving:
    image: tensorflow/serving:2.21.0
    platform: linux/amd64 # the only one that the image is built for
    # The image's entry point adds --port=8500 and --rest_api_port=8501.
    command:
      - --model_config_file=/models/models.config
      - --model_config_file_poll_wait_seconds=10
      - --enable_batching=true
      - --batching_parameters_file=/models/batching.config
    # The server has no authentication, so it answers this machine alone.
    ports:
      - "127.0.0.1:8500:8500" # gRPC
      - "127.0.0.1:8501:8501" # REST
    volumes:
      - ./:/models:ro
