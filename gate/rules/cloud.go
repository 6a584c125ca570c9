package rules

// harmlessVerbs are the verbs next to which "delete" is only a name or a search term.
const harmlessVerbs = " !config|context|create|list|get|show|describe|read|logs|ssh|query"

var cloudRules = []Rule{{
	ID:     "cloud.delete-objects",
	Reason: "Deletes stored objects in bulk, or a whole bucket.",
	forms: []string{
		"aws|awslocal s3 rm --recursive", "aws|awslocal s3 rb", "aws|awslocal s3 sync --delete",
		"gsutil rm -r|-R|-a|-I", "gsutil rb", "gsutil rsync -d !-n",
		"gcloud storage rm -r|-R|--recursive", "gcloud storage rsync --delete-unmatched-destination-objects",
		"azcopy rm|remove", "azcopy sync --delete-destination",
		"rclone purge|delete|sync !-n", "s3cmd del|rm -r|--recursive", "s3cmd|s5cmd|mc|mcli rb",
		"s3cmd sync --delete-removed", "mc|mcli rm -r|--recursive", "mc|mcli mirror --remove", "b2 rm -r|--recursive",
		"hdfs dfs -rm -r|-R", "hadoop fs -rm -r|-R",
	},
	Hold: []string{"aws --profile prod s3 rb s3://a --force", "aws s3 sync . s3://a --delete", "rclone purge r2:media"},
	Pass: []string{"aws s3 rm s3://a/one.txt", "aws s3 sync . s3://a", "gsutil rm gs://a/one.txt"},
}, {
	ID:     "cloud.delete-matching",
	Reason: "Deletes every stored object that matches a pattern.",
	forms:  []string{"gsutil|s5cmd rm", "gcloud storage rm"},
	when:   func(c *command) bool { return c.mentions("*") },
	Hold:   []string{"gsutil rm 'gs://a/logs/**'"},
	Pass:   []string{"gcloud storage rm gs://a/one.txt"},
}, {
	ID:     "cloud.delete-resource",
	Reason: "Deletes a cloud resource, and any data that it holds.",
	forms: []string{
		"aws|awslocal * delete-*|terminate-*|batch-delete-*|purge-*|deregister-image|schedule-key-deletion|close-account|release-address " +
			"!delete-object|delete-item|delete-message|delete-tags|delete-change-set",
		"aws-nuke --no-dry-run", "cloud-nuke aws", "eb terminate", "copilot ... delete",
		"gcloud ... delete|destroy|bulk-delete" + harmlessVerbs, "bq rm",
		"az ... delete|delete-batch|purge" + harmlessVerbs, "az storage remove", "azd down",
		"doctl|hcloud|linode-cli|linode|vultr-cli|scw|exo|openstack|yc|civo|upctl|koyeb ... delete|destroy|terminate|rm|del" + harmlessVerbs,
		"civo ... remove", "oci ... delete|terminate|bulk-delete", "cf delete|delete-*", "modal volume|secret|dict delete",
		"ibmcloud ... delete|*-delete|*-rm", "aliyun * Delete*",
		"heroku destroy|*:destroy|apps:delete", "fly|flyctl destroy", "fly|flyctl * destroy|delete",
		"vercel remove|rm", "vercel project|projects|domains|dns rm|remove", "netlify|ntl sites:delete",
		"wrangler delete", "wrangler ... delete !key|object|secret|execute",
		"firebase *:delete|database:remove|hosting:disable", "supabase projects|branches|functions delete", "supabase storage rm -r|--recursive",
		"dokku *:destroy", "railway delete|down", "railway volume|environment delete", "render ... delete",
		"neon|neonctl|pscale|atlas|confluent|databricks|upstash ... delete" + harmlessVerbs, "turso db|group destroy",
	},
	Hold: []string{
		"aws --region eu-west-1 dynamodb delete-table --table-name t", "az group delete -n prod -y", "fly apps destroy shop",
		"doctl compute droplet delete web", "heroku apps:destroy shop", "wrangler r2 bucket delete media",
	},
	Pass: []string{
		"aws ec2 terminate-instances --instance-ids i-1 --dry-run", "gcloud config configurations delete old",
		"aws sqs delete-message --receipt-handle h", "az group list",
	},
}}
