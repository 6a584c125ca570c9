package rules

var kubernetesRules = []Rule{{
	ID:     "kubernetes.delete",
	Reason: "Deletes objects from a cluster.",
	forms: []string{
		kubectls + " delete|delete-project", kubectls + " replace --force", kubectls + " apply --prune",
		"argocd app|appset|proj delete", "flux delete|uninstall", "velero ... delete", "istioctl uninstall",
		"minikube kubectl delete", "skaffold|kapp delete", "kubeadm reset",
	},
	Hold: []string{"kubectl -n shop delete pod web-0", "oc delete project shop", "kubectl replace --force -f a.yaml"},
	Pass: []string{
		"kubectl delete pod a --dry-run=server", "kubectl auth can-i delete pods", "kubectl apply -f k8s/",
		"kubectl config delete-context old",
	},
}, {
	ID:     "kubernetes.drain",
	Reason: "Evicts every pod from a node.",
	forms:  []string{kubectls + " drain", "oc adm drain"},
	Hold:   []string{"kubectl drain node-1 --ignore-daemonsets"},
	Pass:   []string{"kubectl cordon node-1"},
}, {
	ID:     "kubernetes.helm-uninstall",
	Reason: "Removes a Helm release and the objects that it made.",
	forms:  []string{"helm uninstall|delete|del|un", "helmfile destroy|delete"},
	Hold:   []string{"helm -n shop uninstall web"},
	Pass:   []string{"helm plugin uninstall diff", "helm repo remove old", "helm uninstall web --dry-run"},
}, {
	ID:     "kubernetes.delete-cluster",
	Reason: "Deletes a cluster, or a part of one, with what runs on it.",
	forms:  []string{"eksctl|kops|kind|minikube|clusterctl delete", "k3d cluster delete", "talosctl reset"},
	Hold:   []string{"eksctl delete cluster --name prod", "kind delete cluster"},
	Pass:   []string{"kind create cluster"},
}}
