package catalog

import "slices"

const (
	mlflow     = "/projects/:project_id/ml/mlflow/api/2.0/mlflow"
	mlflowTags = "tags:[{key! value!}]"
)

func modelRegistryRows() rows { return slices.Concat(modelRows(), experimentRows()) }

func modelRows() rows {
	const (
		models   = mlflow + "/registered-models"
		versions = mlflow + "/model-versions"
		files    = "/projects/:project_id/packages/ml_models/:model_version_id/files"
	)
	version := &View{Name: "version"}
	return rows{
		read("list", "GET "+models+"/search", "List or search a project's machine learning models").
			common("filter").
			hint("filter looks like name='my-model'.").
			words("ml mlflow"),
		read("get", "GET "+models+"/get", "Get a registered model by name").root("registered_model").requires("name"),
		write("create", "POST "+models+"/create", "Register a machine learning model").root("registered_model").
			takes(mlflowTags).
			words("ml mlflow"),
		write("update", "PATCH "+models+"/update", "Change a model's description").root("registered_model").
			requires("name description"),
		destroy("delete", "DELETE "+models+"/delete", "Delete a model with all its versions").requires("name"),
		read("version_latest", "POST "+models+"/get-latest-versions", "Get a model's newest version").
			root("model_versions").
			shows(version).
			is(FullScope).
			requires("name"),
		read("version_get", "GET "+versions+"/get", "Get one version of a model, such as 1.0.0").root("model_version").
			shows(version),
		read("version_get_by_alias", "GET "+models+"/alias", "Get a model version by its MLflow alias").
			root("model_version").
			shows(version).
			requires("name alias"),
		write("version_create", "POST "+versions+"/create", "Add a version to a model").root("model_version").
			shows(version).
			requires("name").
			takes(mlflowTags).
			common("run_id description"),
		write("version_update", "PATCH "+versions+"/update", "Change a model version's description").
			root("model_version").
			shows(version).
			takes("version!").
			requires("name description"),
		read("file_list", "GET "+mlflow+"-artifacts/artifacts", "List a model version's files").root("files").
			shows(&View{Name: "file"}).
			requires("path").
			hint("path is the version's id, or candidate: and a run's number."),
		read("download", "GET "+files+"/*path/:file_name", "Download a file of a model version").
			or("GET " + files + "/:file_name").
			declares("").
			is(Download).
			accepts("file_name=filename").
			words("ml weights artifact"),
	}
}

func experimentRows() rows {
	const experiments = mlflow + "/experiments"
	const runs = mlflow + "/runs"
	experiment := &View{Name: "experiment"}
	return rows{
		read("experiment_list", "GET "+experiments+"/list", "List a project's machine learning experiments").
			root("experiments").
			shows(experiment).
			words("ml mlflow"),
		read("experiment_search", "POST "+experiments+"/search", "Page through experiments in a chosen order").
			is(FullScope),
		read("experiment_get", "GET "+experiments+"/get", "Get an experiment by its id").root("experiment").
			shows(experiment).
			requires("experiment_id"),
		read("experiment_get_by_name", "GET "+experiments+"/get-by-name", "Get an experiment by its name").
			root("experiment").
			shows(experiment).
			requires("experiment_name"),
		write("experiment_create", "POST "+experiments+"/create", "Start a machine learning experiment").
			takes(mlflowTags).
			words("ml mlflow"),
		write("experiment_set_tag", "POST "+experiments+"/set-experiment-tag", "Put a tag on an experiment"),
		destroy("experiment_delete", "POST "+experiments+"/delete", "Delete an experiment with its runs"),
		// MLflow writes metrics and parameters as a key beside a value; they are what a run is read for.
		read("run_search", "POST "+runs+"/search", "List an experiment's runs with their metrics").
			is(FullScope | PlainValues).
			common("order_by").
			words("candidates best compare training"),
		read("run_get", "GET "+runs+"/get", "Get a run's metrics and parameters").root("run").is(PlainValues).
			without("run_uuid").
			words("candidate"),
		read("run_metric_history", "GET "+mlflow+"/metrics/get-history", "List every logged value of a run's metric").
			is(PlainValues),
		write("run_create", "POST "+runs+"/create", "Start a run in an experiment").root("run").takes(mlflowTags).
			without("user_id").
			words("candidate training"),
		write("run_update", "POST "+runs+"/update", "Set a run's status or end time").
			root("run_info").
			common("status").
			is(Edits),
		write("run_log_metric", "POST "+runs+"/log-metric", "Record one metric of a run").
			hint("timestamp is in milliseconds since 1970.").
			words("accuracy loss training score"),
		write("run_log_parameter", "POST "+runs+"/log-parameter", "Record one parameter of a run").
			words("hyperparameter training"),
		write("run_log_batch", "POST "+runs+"/log-batch", "Record many metrics and parameters of a run").
			anyOf("metrics params"),
		write("run_set_tag", "POST "+runs+"/set-tag", "Put a tag on a run"),
		destroy("run_delete", "POST "+runs+"/delete", "Delete a run from its experiment"),
	}
}
