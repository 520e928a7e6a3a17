# A trial on one machine: stock logins, and every port on loopback only.
name: amq-exporter
services:
  # Copies the optional broker plugins out of the exporter's image, and ends.
  plugins:
    build: ../..
    user: root  # A new volume belongs to root.
    entrypoint: [sh, -c, "cp /opt/amq-exporter/*.jar /plugins/"]
    network_mode: none
    volumes:
      - plugins:/plugins

  broker:
    image: apache/activemq-classic:6.1.7
    # Adds the plugin to the stock activemq.xml. With a file of your own, put the line in that.
    command:
      - sh
      - -ec
      - |
        cd "$$ACTIVEMQ_HOME"
        cp /plugins/amq-exporter-plugin.jar lib/optional/
        bean='<bean xmlns="http://www.springframework.org/schema/beans" class="amqexporter.CountersPlugin"/>'
        grep -q amqexporter conf/activemq.xml ||
          sed -i "s|</broker>|<plugins>$$bean</plugins></broker>|" conf/activemq.xml
        exec bin/activemq console
    depends_on:
      plugins:
        condition: service_completed_successfully
    ports:
      - 127.0.0.1:61616:61616
      - 127.0.0.1:8161:8161
      - 127.0.0.1:19161:19161  # the exporter's
    volumes:
      - broker-data:/opt/apache-activemq/data
      - plugins:/plugins:ro

  exporter:
    build: ../..
    # Classic 5.19.7, 6.2.6 and later accept Jolokia calls from loopback only.
    network_mode: service:broker
    environment:
      AMQ_EXPORTER_USERNAME: admin
      AMQ_EXPORTER_PASSWORD: admin
      AMQ_EXPORTER_BROKER_DATA_DIRECTORY: /broker/data
    volumes:
      - broker-data:/broker/data:ro
    mem_limit: 512m
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  prometheus:
    image: prom/prometheus:v3.5.0
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../../alerts:/etc/prometheus/alerts:ro

  alertmanager:
    image: prom/alertmanager:v0.28.1
    ports:
      - 127.0.0.1:9093:9093
    volumes:
      - ../../alerts/alertmanager:/etc/alertmanager:ro

  grafana:
    image: grafana/grafana:12.1.0
    ports:
      - 127.0.0.1:3000:3000
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/activemq/activemq-fleet.json
    volumes:
      - ../../grafana/provisioning:/etc/grafana/provisioning:ro
      - ../../grafana/dashboards:/etc/grafana/dashboards/activemq:ro

volumes:
  broker-data:
  plugins:
