# Takes one node through `assay accept`. For each node:
#     sed 's/node-name/node12/' accept-job.yaml | kubectl create -f -
# Set the image, and the number of GPUs in both places.
apiVersion: batch/v1
kind: Job
metadata:
  name: assay-accept-node-name
  labels: &labels
    app.kubernetes.io/name: assay
    app.kubernetes.io/component: accept
spec:
  # A second attempt that passed would hide the first.
  backoffLimit: 0
  template:
    metadata:
      labels: *labels
    spec:
      restartPolicy: Never
      runtimeClassName: nvidia
      automountServiceAccountToken: false
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchFields:
                  - key: metadata.name
                    operator: In
                    values: ["node-name"]
      # A node is usually cordoned until it is accepted.
      tolerations:
        - key: node.kubernetes.io/unschedulable
          operator: Exists
        - key: nvidia.com/gpu
          operator: Exists
      containers:
        - name: assay
          image: registry.example.com/assay:latest
          args: [accept, --time, 1h, --expect-devices, "8", --output, /var/lib/assay/accept-%h.jsonl]
          env:
            - name: ASSAY_HOST
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          resources:
            limits:
              nvidia.com/gpu: 8
          # This is only for the kernel's log. Without it, that is listed as unread.
          securityContext:
            privileged: true
          volumeMounts:
            - name: state
              mountPath: /var/lib/assay
            - name: shared-memory
              mountPath: /dev/shm
      volumes:
        - name: state
          hostPath:
            path: /var/lib/assay
            type: DirectoryOrCreate
        # NCCL needs more than a pod's default of 64 MiB.
        - name: shared-memory
          emptyDir:
            medium: Memory
