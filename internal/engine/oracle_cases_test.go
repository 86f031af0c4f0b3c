//go:build soak

//nolint:errcheck,staticcheck,modernize // only the client's requests matter, deprecated ones included
package engine_test

import (
	"strings"
	"time"

	gl "gitlab.com/gitlab-org/api/client-go/v3"
)

// GitLab's client repeats a few list filters without [], of which Rails keeps only the last; the cases avoid those.

const (
	oracleProject = "acme/web.app"
	oracleIn      = `{"project_id":"acme/web.app",`
	oracleIssue   = oracleIn + `"issue_iid":7,`
	oracleMR      = oracleIn + `"merge_request_iid":7,`
)

func listOf[T any](items ...T) *[]T { return &items }

func idsOf(items ...int64) *[]int64 { return &items }

var oracleTime = time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)

func issueCases() []oracleCase {
	const p = oracleProject
	return []oracleCase{
		{
			"issue.list",
			oracleIn + `"labels":["a b","c::d"],"iids":[1,2],"not":{"labels":["x","y"],"author_id":4},` +
				`"created_after":"2026-03-04T05:06:07Z"}`,
			func(c *gl.Client) {
				c.Issues.ListProjectIssues(p, &gl.ListProjectIssuesOptions{
					Labels: &gl.LabelOptions{
						"a b",
						"c::d",
					},
					IIDs:         idsOf(1, 2),
					NotLabels:    &gl.LabelOptions{"x", "y"},
					NotAuthorID:  new(int64(4)),
					CreatedAfter: &oracleTime,
				})
			},
		},
		{
			"issue.list_group",
			`{"group_id":"acme/tools","labels":["a","b"],"iids":[3],"search":"a&b=c+d"}`,
			func(c *gl.Client) {
				c.Issues.ListGroupIssues(
					"acme/tools",
					&gl.ListGroupIssuesOptions{
						Labels: &gl.LabelOptions{"a", "b"},
						IIDs:   idsOf(3),
						Search: new("a&b=c+d"),
					},
				)
			},
		},
		{"issue.list_all", `{"labels":["a","b"],"iids":[3,4],"scope":"all"}`, func(c *gl.Client) {
			c.Issues.ListIssues(
				&gl.ListIssuesOptions{Labels: &gl.LabelOptions{"a", "b"}, IIDs: idsOf(3, 4), Scope: new("all")},
			)
		}},
		{"issue.statistics_get_project", oracleIn + `"iids":[1,2],"labels":["c","d"]}`, func(c *gl.Client) {
			c.IssuesStatistics.GetProjectIssuesStatistics(p,
				&gl.GetProjectIssuesStatisticsOptions{IIDs: idsOf(1, 2), Labels: &gl.LabelOptions{"c", "d"}})
		}},
		{
			"issue.create",
			oracleIn + `"title":"T","labels":["a","b"],"assignee_ids":[1,2],"due_date":"2026-03-04",` +
				`"confidential":false}`,
			func(c *gl.Client) {
				c.Issues.CreateIssue(p, &gl.CreateIssueOptions{
					Title:        new("T"),
					Labels:       &gl.LabelOptions{"a", "b"},
					AssigneeIDs:  idsOf(1, 2),
					DueDate:      new(gl.ISOTime(oracleTime)),
					Confidential: new(false),
				})
			},
		},
		{
			"issue.update",
			oracleIssue + `"add_labels":["a","b"],"remove_labels":["c"],"assignee_ids":[5]}`,
			func(c *gl.Client) {
				c.Issues.UpdateIssue(
					p,
					7,
					&gl.UpdateIssueOptions{
						AddLabels:    &gl.LabelOptions{"a", "b"},
						RemoveLabels: &gl.LabelOptions{"c"},
						AssigneeIDs:  idsOf(5),
					},
				)
			},
		},
		{
			"merge_request.list",
			oracleIn + `"labels":["a","b"],"iids":[1,2],"not":{"assignee_username":["w"]}}`,
			func(c *gl.Client) {
				c.MergeRequests.ListProjectMergeRequests(p, &gl.ListProjectMergeRequestsOptions{
					Labels: &gl.LabelOptions{"a", "b"}, IIDs: idsOf(1, 2), NotAssigneeUsername: listOf("w"),
				})
			},
		},
		{
			"merge_request.list_group",
			`{"group_id":9,"labels":["a","b"],"not":{"labels":["c"]},"draft":true}`,
			func(c *gl.Client) {
				c.MergeRequests.ListGroupMergeRequests(
					9,
					&gl.ListGroupMergeRequestsOptions{
						Labels:    &gl.LabelOptions{"a", "b"},
						NotLabels: &gl.LabelOptions{"c"},
						Draft:     new(true),
					},
				)
			},
		},
		{"merge_request.list_global", `{"labels":["a","b"],"approved_by_ids":[1,2]}`, func(c *gl.Client) {
			c.MergeRequests.ListMergeRequests(
				&gl.ListMergeRequestsOptions{
					Labels:        &gl.LabelOptions{"a", "b"},
					ApprovedByIDs: gl.ApproverIDs([]int64{1, 2}),
					Scope:         new("all"),
				},
			)
		}},
		{
			"merge_request.create",
			oracleIn + `"title":"T","source_branch":"f/x","target_branch":"main","labels":["a","b"],` +
				`"reviewer_ids":[1,2],"squash":true}`,
			func(c *gl.Client) {
				c.MergeRequests.CreateMergeRequest(p, &gl.CreateMergeRequestOptions{
					Title:        new("T"),
					SourceBranch: new("f/x"),
					TargetBranch: new("main"),
					Labels:       &gl.LabelOptions{"a", "b"},
					ReviewerIDs:  idsOf(1, 2),
					Squash:       new(true),
				})
			},
		},
		{
			"merge_request.update",
			oracleMR + `"add_labels":["a","b"],"reviewer_ids":[3],"assignee_ids":[4,5]}`,
			func(c *gl.Client) {
				c.MergeRequests.UpdateMergeRequest(
					p,
					7,
					&gl.UpdateMergeRequestOptions{
						AddLabels:   &gl.LabelOptions{"a", "b"},
						ReviewerIDs: idsOf(3),
						AssigneeIDs: idsOf(4, 5),
					},
				)
			},
		},
		{"merge_request.context_commits_create", oracleMR + `"commits":["aa","bb"]}`, func(c *gl.Client) {
			c.MergeRequestContextCommits.CreateMergeRequestContextCommits(p, 7,
				&gl.CreateMergeRequestContextCommitsOptions{Commits: listOf("aa", "bb")})
		}},
		{
			"merge_request.approval_rule_create",
			oracleMR + `"name":"N","approvals_required":0,"user_ids":[1,2],"group_ids":[3]}`,
			func(c *gl.Client) {
				c.MergeRequestApprovals.CreateApprovalRule(
					p,
					7,
					&gl.CreateMergeRequestApprovalRuleOptions{
						Name:              new("N"),
						ApprovalsRequired: new(int64(0)),
						UserIDs:           idsOf(1, 2),
						GroupIDs:          idsOf(3),
					},
				)
			},
		},
		{"merge_request.approval_rule_update", oracleMR + `"approval_rule_id":8,"user_ids":[1,2]}`, func(c *gl.Client) {
			c.MergeRequestApprovals.UpdateApprovalRule(p, 7, 8,
				&gl.UpdateMergeRequestApprovalRuleOptions{UserIDs: idsOf(1, 2)})
		}},
	}
}

func repositoryCases() []oracleCase {
	const (
		p        = oracleProject
		onFile   = oracleIn + `"file_path":"a dir/100%25.txt",`
		position = `"position":{"base_sha":"b","start_sha":"s","head_sha":"h","position_type":"text",` +
			`"new_path":"a.go","old_path":"a.go","new_line":3}`
	)
	return []oracleCase{
		{
			"repository.commit_create",
			oracleIn + `"branch":"b","commit_message":"M","actions":[{"action":"update","file_path":"a","content":""},
			{"action":"delete","file_path":"b","content":""},
				{"action":"move","file_path":"d","previous_path":"c","content":""},
			{"action":"create","file_path":"e.png","encoding":"base64","content":"iVBORw=="},
			{"action":"chmod","file_path":"f","execute_filemode":true}]}`,
			func(c *gl.Client) {
				c.Commits.CreateCommit(
					p,
					&gl.CreateCommitOptions{
						Branch:        new("b"),
						CommitMessage: new("M"),
						Actions: []*gl.CommitActionOptions{
							{Action: new(gl.FileUpdate), FilePath: new("a"), Content: new("")},
							{Action: new(gl.FileDelete), FilePath: new("b")},
							{Action: new(gl.FileMove), FilePath: new("d"), PreviousPath: new("c")},
							{
								Action:   new(gl.FileCreate),
								FilePath: new("e.png"),
								Encoding: new("base64"),
								Content:  new("iVBORw=="),
							},
							{Action: new(gl.FileChmod), FilePath: new("f"), ExecuteFilemode: new(true)},
						},
					},
				)
			},
		},
		{
			"repository.file_create",
			onFile + `"branch":"b","commit_message":"M","content":" {\"a\": 1}\r\n"}`,
			func(c *gl.Client) {
				c.RepositoryFiles.CreateFile(p, "a dir/100%25.txt",
					&gl.CreateFileOptions{Branch: new("b"), CommitMessage: new("M"), Content: new(" {\"a\": 1}\r\n")})
			},
		},
		{
			"repository.file_update",
			onFile + `"branch":"b","commit_message":"M","content":"iVBORw==","encoding":"base64",` +
				`"last_commit_id":"aa"}`,
			func(c *gl.Client) {
				c.RepositoryFiles.UpdateFile(p, "a dir/100%25.txt", &gl.UpdateFileOptions{
					Branch:        new("b"),
					CommitMessage: new("M"),
					Content:       new("iVBORw=="),
					Encoding:      new("base64"),
					LastCommitID:  new("aa"),
				})
			},
		},
		{"repository.file_blame", onFile + `"ref":"f/x","start_line":3,"end_line":9}`, func(c *gl.Client) {
			c.RepositoryFiles.GetFileBlame(p, "a dir/100%25.txt",
				&gl.GetFileBlameOptions{Ref: new("f/x"), RangeStart: new(int64(3)), RangeEnd: new(int64(9))})
		}},
		{"repository.merge_base", oracleIn + `"refs":["main","f/x"]}`, func(c *gl.Client) {
			c.Repositories.MergeBase(p, &gl.MergeBaseOptions{Ref: listOf("main", "f/x")})
		}},
		{
			"repository.commit_discussion_create",
			oracleIn + `"sha":"abc","body":"B",` + position + `}`,
			func(c *gl.Client) {
				c.Discussions.CreateCommitDiscussion(
					p,
					"abc",
					&gl.CreateCommitDiscussionOptions{Body: new("B"), Position: &gl.NotePosition{
						BaseSHA:      "b",
						StartSHA:     "s",
						HeadSHA:      "h",
						PositionType: "text",
						NewPath:      "a.go",
						OldPath:      "a.go",
						NewLine:      3,
					}},
				)
			},
		},
		{
			"branch.protect",
			oracleIn + `"branch_name":"release/*","allowed_to_push":[{"user_id":1},{"access_level":40}],` +
				`"merge_access_level":"developer"}`,
			func(c *gl.Client) {
				c.ProtectedBranches.ProtectRepositoryBranches(p, &gl.ProtectRepositoryBranchesOptions{
					Name:             new("release/*"),
					MergeAccessLevel: new(gl.DeveloperPermissions),
					AllowedToPush: listOf(&gl.BranchPermissionOptions{UserID: new(int64(1))},
						&gl.BranchPermissionOptions{AccessLevel: new(gl.MaintainerPermissions)}),
				})
			},
		},
		{
			"branch.update_protected",
			oracleIn + `"branch_name":"release/*","allowed_to_merge":[{"id":5,"_destroy":true}]}`,
			func(c *gl.Client) {
				c.ProtectedBranches.UpdateProtectedBranch(p, "release/*", &gl.UpdateProtectedBranchOptions{
					AllowedToMerge: listOf(&gl.BranchPermissionOptions{ID: new(int64(5)), Destroy: new(true)}),
				})
			},
		},
		{"tag.protect", oracleIn + `"tag_name":"v*","allowed_to_create":[{"group_id":2}]}`, func(c *gl.Client) {
			c.ProtectedTags.ProtectRepositoryTags(
				p,
				&gl.ProtectRepositoryTagsOptions{
					Name:            new("v*"),
					AllowedToCreate: listOf(&gl.TagsPermissionOptions{GroupID: new(int64(2))}),
				},
			)
		}},
		{
			"release.create",
			oracleIn + `"tag_name":"v1.0","milestones":["1.0","1, too"],"assets":{"links":[{"name":"N",` +
				`"url":"https://example.com/a","link_type":"package"}]}}`,
			func(c *gl.Client) {
				c.Releases.CreateRelease(
					p,
					&gl.CreateReleaseOptions{
						TagName:    new("v1.0"),
						Milestones: listOf("1.0", "1, too"),
						Assets: &gl.ReleaseAssetsOptions{
							Links: []*gl.ReleaseAssetLinkOptions{
								{Name: new("N"), URL: new("https://example.com/a"), LinkType: new(gl.PackageLinkType)},
							},
						},
					},
				)
			},
		},
		{
			"release.update",
			oracleIn + `"tag_name":"app/v1.0+1","name":"N","description":"D","milestones":["1.0"],` +
				`"released_at":"2026-03-04T05:06:07Z"}`,
			func(c *gl.Client) {
				c.Releases.UpdateRelease(
					p,
					"app/v1.0+1",
					&gl.UpdateReleaseOptions{
						Name:        new("N"),
						Description: new("D"),
						Milestones:  listOf("1.0"),
						ReleasedAt:  &oracleTime,
					},
				)
			},
		},
		{
			"snippet.create",
			`{"title":"T","files":[{"file_path":"a","content":" 1\n"},{"file_path":"b","content":"[2]"}]}`,
			func(c *gl.Client) {
				c.Snippets.CreateSnippet(
					&gl.CreateSnippetOptions{Title: new("T"), Visibility: new(gl.PrivateVisibility), Files: listOf(
						&gl.CreateSnippetFileOptions{
							FilePath: new("a"),
							Content:  new(" 1\n"),
						},
						&gl.CreateSnippetFileOptions{FilePath: new("b"), Content: new("[2]")},
					)},
				)
			},
		},
		{
			"snippet.update",
			`{"snippet_id":4,"files":[{"action":"move","file_path":"b","previous_path":"a"}]}`,
			func(c *gl.Client) {
				c.Snippets.UpdateSnippet(
					4,
					&gl.UpdateSnippetOptions{
						Files: listOf(
							&gl.UpdateSnippetFileOptions{
								Action:       new("move"),
								FilePath:     new("b"),
								PreviousPath: new("a"),
							},
						),
					},
				)
			},
		},
		{
			"snippet.project_create",
			oracleIn + `"title":"T","visibility":"public","files":[{"file_path":"a","content":"1"}]}`,
			func(c *gl.Client) {
				c.ProjectSnippets.CreateSnippet(p, &gl.CreateProjectSnippetOptions{
					Title:      new("T"),
					Visibility: new(gl.PublicVisibility),
					Files:      listOf(&gl.CreateSnippetFileOptions{FilePath: new("a"), Content: new("1")}),
				})
			},
		},
		{
			"snippet.project_update",
			oracleIn + `"snippet_id":4,"files":[{"action":"delete","file_path":"a"}]}`,
			func(c *gl.Client) {
				c.ProjectSnippets.UpdateSnippet(
					p,
					4,
					&gl.UpdateProjectSnippetOptions{
						Files: listOf(&gl.UpdateSnippetFileOptions{Action: new("delete"), FilePath: new("a")}),
					},
				)
			},
		},
		{
			"wiki.upload_attachment",
			oracleIn + `"content_base64":"iVBORw==","filename":"a.png","branch":"main"}`,
			func(c *gl.Client) {
				c.Wikis.UploadWikiAttachment(p, strings.NewReader("\x89PNG"), "a.png",
					&gl.UploadWikiAttachmentOptions{Branch: new("main")})
			},
		},
	}
}

func pipelineCases() []oracleCase {
	const p = oracleProject
	failed := &gl.ListJobsOptions{Scope: listOf(gl.Failed, gl.Canceled)}
	return []oracleCase{
		{
			"job.list",
			oracleIn + `"pipeline_id":5,"scope":["failed","canceled"]}`,
			func(c *gl.Client) { c.Jobs.ListPipelineJobs(p, 5, failed) },
		},
		{
			"job.list_project",
			oracleIn + `"scope":["failed","canceled"]}`,
			func(c *gl.Client) { c.Jobs.ListProjectJobs(p, failed) },
		},
		{
			"job.list_bridges",
			oracleIn + `"pipeline_id":5,"scope":["failed","canceled"]}`,
			func(c *gl.Client) { c.Jobs.ListPipelineBridges(p, 5, failed) },
		},
		{"job.play", oracleIn + `"job_id":5,"job_variables_attributes":[{"key":"A","value":"1"}]}`, func(c *gl.Client) {
			c.Jobs.PlayJob(
				p,
				5,
				&gl.PlayJobOptions{
					JobVariablesAttributes: listOf(&gl.JobVariableOptions{Key: new("A"), Value: new("1")}),
				},
			)
		}},
		{
			"pipeline.create",
			oracleIn + `"ref":"main","variables":[{"key":"A","value":"true","variable_type":"file"}],` +
				`"inputs":{"n":3,"to":["a","b"]}}`,
			func(c *gl.Client) {
				c.Pipelines.CreatePipeline(p, &gl.CreatePipelineOptions{
					Ref: new("main"),
					Variables: listOf(
						&gl.PipelineVariableOptions{
							Key:          new("A"),
							Value:        new("true"),
							VariableType: new(gl.FileVariableType),
						},
					),
					Inputs: gl.PipelineInputsOption{
						"n":  gl.NewPipelineInputValue(3),
						"to": gl.NewPipelineInputValue([]string{"a", "b"}),
					},
				})
			},
		},
		{
			"pipeline.trigger_run",
			oracleIn + `"ref":"main","token":"t","variables":{"A":"1","B":"x y"}}`,
			func(c *gl.Client) {
				c.PipelineTriggers.RunPipelineTrigger(
					p,
					&gl.RunPipelineTriggerOptions{
						Ref:       new("main"),
						Token:     new("t"),
						Variables: map[string]string{"A": "1", "B": "x y"},
					},
				)
			},
		},
		{
			"pipeline.schedule_create",
			oracleIn + `"description":"D","ref":"main","cron":"0 1 * * *","inputs":[{"name":"a","value":"x,y"},` +
				`{"name":"b","value":["z"]}]}`,
			func(c *gl.Client) {
				c.PipelineSchedules.CreatePipelineSchedule(p, &gl.CreatePipelineScheduleOptions{
					Description: new("D"),
					Ref:         new("main"),
					Cron:        new("0 1 * * *"),
					Inputs:      []*gl.PipelineInput{{Name: "a", Value: "x,y"}, {Name: "b", Value: []string{"z"}}},
				})
			},
		},
		{
			"pipeline.schedule_update",
			oracleIn + `"schedule_id":2,"active":false,"inputs":[{"name":"a","value":1,"destroy":true}]}`,
			func(c *gl.Client) {
				c.PipelineSchedules.EditPipelineSchedule(
					p,
					2,
					&gl.EditPipelineScheduleOptions{
						Active: new(false),
						Inputs: []*gl.PipelineInput{{Name: "a", Value: 1, Destroy: new(true)}},
					},
				)
			},
		},
	}
}

func settingsCases() []oracleCase {
	const p = oracleProject
	return []oracleCase{
		{
			"project.create",
			`{"name":"N","topics":["a","b"],"container_expiration_policy_attributes":{"cadence":"7d","enabled":true}}`,
			func(c *gl.Client) {
				c.Projects.CreateProject(&gl.CreateProjectOptions{
					Name:   new("N"),
					Topics: listOf("a", "b"),
					ContainerExpirationPolicyAttributes: &gl.ContainerExpirationPolicyAttributes{
						Cadence: new("7d"),
						Enabled: new(true),
					},
				})
			},
		},
		{
			"project.hook_add",
			oracleIn + `"url":"https://example.com/h","push_events":false,"custom_headers":[{"key":"K","value":"V"}]}`,
			func(c *gl.Client) {
				c.Projects.AddProjectHook(
					p,
					&gl.AddProjectHookOptions{
						URL:           new("https://example.com/h"),
						PushEvents:    new(false),
						CustomHeaders: listOf(&gl.HookCustomHeader{Key: "K", Value: "V"}),
					},
				)
			},
		},
		{"project.upload", oracleIn + `"content_base64":"iVBORw==","filename":"a b.png"}`, func(c *gl.Client) {
			c.ProjectMarkdownUploads.UploadProjectMarkdown(p, strings.NewReader("\x89PNG"), "a b.png")
		}},
		{"project.members", oracleIn + `"user_ids":[1,2]}`, func(c *gl.Client) {
			c.ProjectMembers.ListAllProjectMembers(p, &gl.ListProjectMembersOptions{UserIDs: idsOf(1, 2)})
		}},
		{
			"group.protected_branch_protect",
			`{"group_id":9,"name":"main","allowed_to_push":[{"access_level":40}]}`,
			func(c *gl.Client) {
				c.GroupProtectedBranches.ProtectRepositoryBranches(9, &gl.ProtectGroupRepositoryBranchesOptions{
					Name:          new("main"),
					AllowedToPush: listOf(&gl.GroupBranchPermissionOptions{AccessLevel: new(gl.MaintainerPermissions)}),
				})
			},
		},
		{
			"ci_variable.update",
			oracleIn + `"key":"K","value":"V","filter":{"environment_scope":"prod/*"}}`,
			func(c *gl.Client) {
				c.ProjectVariables.UpdateVariable(
					p,
					"K",
					&gl.UpdateProjectVariableOptions{
						Value:  new("V"),
						Filter: &gl.VariableFilter{EnvironmentScope: "prod/*"},
					},
				)
			},
		},
		{"ci_variable.delete", oracleIn + `"key":"K","filter":{"environment_scope":"prod/*"}}`, func(c *gl.Client) {
			c.ProjectVariables.RemoveVariable(p, "K",
				&gl.RemoveProjectVariableOptions{Filter: &gl.VariableFilter{EnvironmentScope: "prod/*"}})
		}},
		{
			"access.token_project_create",
			oracleIn + `"name":"N","scopes":["api","read_repository"],"access_level":"developer",` +
				`"expires_at":"2026-03-04"}`,
			func(c *gl.Client) {
				c.ProjectAccessTokens.CreateProjectAccessToken(p, &gl.CreateProjectAccessTokenOptions{
					Name:        new("N"),
					Scopes:      listOf("api", "read_repository"),
					AccessLevel: new(gl.DeveloperPermissions),
					ExpiresAt:   new(gl.ISOTime(oracleTime)),
				})
			},
		},
		{
			"access.deploy_token_create_project",
			oracleIn + `"name":"N","scopes":["read_registry","read_repository"]}`,
			func(c *gl.Client) {
				c.DeployTokens.CreateProjectDeployToken(
					p,
					&gl.CreateProjectDeployTokenOptions{
						Name:   new("N"),
						Scopes: listOf("read_registry", "read_repository"),
					},
				)
			},
		},
		{
			"environment.protected_protect",
			oracleIn + `"name":"prod","deploy_access_levels":[{"group_id":3},{"access_level":40}]}`,
			func(c *gl.Client) {
				c.ProtectedEnvironments.ProtectRepositoryEnvironments(
					p,
					&gl.ProtectRepositoryEnvironmentsOptions{Name: new("prod"), DeployAccessLevels: listOf(
						&gl.EnvironmentAccessOptions{
							GroupID: new(int64(3)),
						},
						&gl.EnvironmentAccessOptions{AccessLevel: new(gl.MaintainerPermissions)},
					)},
				)
			},
		},
		{
			"feature_flags.feature_flag_create",
			oracleIn + `"name":"f","strategies":[{"name":"default","scopes":[{"environment_scope":"*"}]}]}`,
			func(c *gl.Client) {
				c.ProjectFeatureFlags.CreateProjectFeatureFlag(
					p,
					&gl.CreateProjectFeatureFlagOptions{Name: new("f"), Strategies: listOf(
						&gl.CreateFeatureFlagStrategyOptions{
							Name:   new("default"),
							Scopes: listOf(&gl.CreateProjectFeatureFlagScopeOptions{EnvironmentScope: new("*")}),
						},
					)},
				)
			},
		},
		{"runner.update", `{"runner_id":6,"tag_list":["a","b"]}`, func(c *gl.Client) {
			c.Runners.UpdateRunnerDetails(6, &gl.UpdateRunnerDetailsOptions{TagList: listOf("a", "b")})
		}},
	}
}
