package preview

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"conduit/gate/rules"
	"conduit/store"
)

const maxKubeconfig = 4 << 20

// kubeconfig leaves out the users, and with them every secret.
type kubeconfig struct {
	Current  string `yaml:"current-context"`
	Contexts []kubeEntry
	Clusters []kubeEntry
}

type kubeEntry struct {
	Name    string
	Context struct{ Cluster, Namespace string }
	Cluster struct{ Server string }
}

func named(entries []kubeEntry, name string) (kubeEntry, bool) {
	if i := slices.IndexFunc(entries, func(e kubeEntry) bool { return e.Name == name }); i >= 0 {
		return entries[i], true
	}
	return kubeEntry{}, false
}

// cluster names where kubectl or helm would act.
func (s *survey) cluster(call rules.Call) (string, error) {
	a := parse(rules.Values(call.Args[1:]), "-n --namespace --context --kube-context --kubeconfig --cluster -s --server --kube-apiserver -f -l -o")
	var unknown error
	choose := func(options, variable string) string {
		value := a.value(options)
		if strings.ContainsAny(value, "$`") {
			unknown = fmt.Errorf("%s is only known when it runs", clip(value))
		}
		if value != "" || variable == "" || strings.HasPrefix(variable, "HELM_") && call.Program() != "helm" {
			return value
		}
		value, err := s.getenv(call, variable)
		unknown = cmp.Or(unknown, err)
		return value
	}
	name, namespace := choose("--context --kube-context", "HELM_KUBECONTEXT"), choose("-n --namespace", "HELM_NAMESPACE")
	files := cmp.Or(choose("--kubeconfig", "KUBECONFIG"), filepath.Join(s.at.Home, ".kube", "config"))
	switches := []string{"kubectl use-context", "kubectl set-context", "kubectx", "kubens", "oc project", "aws update-kubeconfig", "gcloud get-credentials", "az get-credentials"}
	if slices.ContainsFunc(switches, s.ranEarlier) {
		unknown = errors.New("the command changes the context or namespace first")
	}
	config, err := readKubeconfigs(call.Dir, files)
	if err = cmp.Or(unknown, err); err != nil {
		return "", err
	}
	name = cmp.Or(name, config.Current)
	current, isKnown := named(config.Contexts, name)
	if len(a.all("-A --all-namespaces")) > 0 {
		namespace = "(all)"
	}
	if !isKnown {
		return fmt.Sprintf("Context %s, namespace %s; the cluster is unknown, as no kubeconfig has that context",
			clip(cmp.Or(name, "unset")), clip(cmp.Or(namespace, "unknown"))), nil
	}
	clusterName := cmp.Or(a.value("--cluster"), current.Context.Cluster)
	cluster, _ := named(config.Clusters, clusterName)
	if server, err := readURL(cmp.Or(a.value("-s --server --kube-apiserver"), cluster.Cluster.Server)); err == nil && server.host != "" {
		clusterName += " (" + server.host + ")"
	}
	line := fmt.Sprintf("Context %s, cluster %s, namespace %s", clip(name), clip(clusterName), clip(cmp.Or(namespace, current.Context.Namespace, "default")))
	if namespace == "" && a.has("-f --filename -k --kustomize") {
		line += " unless the files name another"
	}
	return line, nil
}

// readKubeconfigs merges a list of files. As in kubectl, the first to say something wins.
func readKubeconfigs(dir, list string) (merged kubeconfig, err error) {
	for _, name := range filepath.SplitList(list) {
		path := under(dir, name)
		info, err := os.Stat(path)
		if name == "" || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		// A parser's error could quote a secret.
		unreadable := fmt.Errorf("%s cannot be read as a kubeconfig", clip(name))
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxKubeconfig {
			return merged, unreadable
		}
		var config kubeconfig
		if text, err := store.ReadText(path); err != nil || yaml.Unmarshal(text, &config) != nil {
			return merged, unreadable
		}
		merged.Current = cmp.Or(merged.Current, config.Current)
		merged.Contexts, merged.Clusters = append(merged.Contexts, config.Contexts...), append(merged.Clusters, config.Clusters...)
	}
	return merged, nil
}
