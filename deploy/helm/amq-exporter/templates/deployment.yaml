apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "amq-exporter.metadata" (dict "root" .) | nindent 2 }}
spec:
  # One pod at a time: a second would double the brokers' load and write the same series.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      {{- include "amq-exporter.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "amq-exporter.selector" . | nindent 8 }}
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations:
        checksum/config: {{ toYaml .Values.config | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {{ toJson .Values.podSecurityContext }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ . | quote }}
        {{- end }}
      {{- end }}
      {{- range $key := list "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      containers:
        - name: amq-exporter
          image: "{{ required "image.repository must name the image that you built" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --config.file=/etc/amq-exporter/config/config.yml
            - --web.listen-address=:19161
          {{- with .Values.loginSecret }}
          {{- $keys := $.Values.loginSecretKeys | default dict }}
          env:
            - name: AMQ_EXPORTER_USERNAME
              valueFrom:
                secretKeyRef:
                  name: {{ . | quote }}
                  key: {{ $keys.username | default "username" | quote }}
            - name: AMQ_EXPORTER_PASSWORD_FILE
              value: /etc/amq-exporter/login/{{ $keys.password | default "password" }}
          {{- end }}
          ports:
            - name: metrics
              containerPort: 19161
          readinessProbe:
            {{- include "amq-exporter.probe" (dict "kind" .Values.probes "path" "/-/ready") | nindent 12 }}
          livenessProbe:
            {{- include "amq-exporter.probe" (dict "kind" .Values.probes "path" "/-/healthy") | nindent 12 }}
          resources: {{ toJson .Values.resources }}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: config
              mountPath: /etc/amq-exporter/config
              readOnly: true
            {{- if .Values.loginSecret }}
            - name: login
              mountPath: /etc/amq-exporter/login
              readOnly: true
            {{- end }}
            {{- range $number, $name := .Values.secrets }}
            - name: secret-{{ $number }}
              mountPath: /etc/amq-exporter/secrets/{{ $name }}
              readOnly: true
            {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ include "amq-exporter.name" . }}
        {{- with .Values.loginSecret }}
        - name: login
          secret:
            secretName: {{ . | quote }}
        {{- end }}
        {{- range $number, $name := .Values.secrets }}
        - name: secret-{{ $number }}
          secret:
            secretName: {{ $name | quote }}
        {{- end }}
