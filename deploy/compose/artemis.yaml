# Artemis with its plugin, in place of Classic. Give this file after compose.yaml.
services:
  broker:
    image: apache/activemq-artemis:2.40.0
    command: [run]
    environment:
      ARTEMIS_USER: admin
      ARTEMIS_PASSWORD: admin
      ARTEMIS_EXTRA_LIBS: /plugins
      # The same as the plugin's element in broker.xml.
      JAVA_ARGS_APPEND: -Dbrokerconfig.brokerPlugins."amqexporter.ArtemisCountersPlugin.class".init=
    volumes: !override
      - artemis-instance:/var/lib/artemis-instance
      - plugins:/plugins:ro

  exporter:
    environment:
      AMQ_EXPORTER_BROKER_DATA_DIRECTORY: /broker/instance/data
    volumes: !override
      - artemis-instance:/broker/instance:ro

volumes:
  artemis-instance:
