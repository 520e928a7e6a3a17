apiVersion: v2
name: amq-exporter
description: One Prometheus exporter for many Apache ActiveMQ brokers
version: 0.2.0
appVersion: "0.2.0"
