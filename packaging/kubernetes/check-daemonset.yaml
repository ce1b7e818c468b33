# Runs `assay check` on every GPU node once a minute, and hands the result to node_exporter.
#     kubectl apply -f check-daemonset.yaml
# Set the image, and the directory that node_exporter has as --collector.textfile.directory.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: assay-check
  labels: &labels
    app.kubernetes.io/name: assay
    app.kubernetes.io/component: check
spec:
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
    spec:
      runtimeClassName: nvidia
      automountServiceAccountToken: false
      nodeSelector:
        nvidia.com/gpu.present: "true"
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
      containers:
        - name: assay
          image: registry.example.com/assay:latest
          command: [sh, -c]
          # The verdict is in the file, so no exit status ends the loop.
          args:
            - |
              trap exit TERM
              while :; do
                  assay check --quiet --output /textfile/assay-check.prom
                  sleep 60 & wait
              done
          env:
            - name: ASSAY_HOST
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            # The pod sees every card, and takes none away from the jobs.
            - name: NVIDIA_VISIBLE_DEVICES
              value: all
          resources:
            requests:
              cpu: 10m
              memory: 128Mi
          # This is for the kernel's log, and for cards that the pod has not asked for.
          securityContext:
            privileged: true
          volumeMounts:
            - name: state
              mountPath: /var/lib/assay
            - name: textfile
              mountPath: /textfile
      volumes:
        - name: state
          hostPath:
            path: /var/lib/assay
            type: DirectoryOrCreate
        - name: textfile
          hostPath:
            path: /var/lib/prometheus/node-exporter
            type: DirectoryOrCreate
