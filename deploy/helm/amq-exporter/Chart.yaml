apiVersion: v2
name: amq-exporter
description: One Prometheus exporter for many Apache ActiveMQ brokers
version: 0.1.0
appVersion: "0.1.0"
