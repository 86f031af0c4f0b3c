package catalog

var orbitSchemaView = &View{
	Name: "schema",
	Row:  "nodes:node edges:edge",
	Nested: map[string]*View{
		"node": {Name: "node", Row: "name domain.name description properties"},
		"edge": {
			Name:   "edge",
			Row:    "name endpoints:ends",
			Nested: map[string]*View{"ends": {Name: "endpoint", Row: "source.name target.name"}},
		},
	},
}

func orbitRows() rows {
	const query = "query:json! response_format:(raw|llm|gql)"
	formatted := func(a *Action) *Action { return a.local("response_format:(raw|llm)").via("orbit_format") }
	return rows{
		read("status", "GQL getOrbitStatus", "Check that the Orbit service is healthy").root("orbit.serviceStatus").
			with(formatted).
			is(Anywhere).
			words("knowledge graph availability"),
		read("schema", "GQL getOrbitSchema", "List the knowledge graph's kinds of nodes and edges").
			root("orbit.schema").
			shows(orbitSchemaView).
			local("expand:[string]").
			common("expand").
			with(formatted).
			via("orbit_schema").
			is(Anywhere).
			hint("expand names the nodes whose properties are shown.").
			then("dsl query").
			words("ontology"),
		read("tools", composed, "List the tools that Orbit offers to agents").shows(&View{Name: "tool"}).
			with(formatted).
			via("orbit_tools").
			is(Anywhere).
			words("knowledge graph"),
		read("dsl", composed, "Explain the knowledge graph's query language").
			shows(&View{Name: "language", Row: "language:code"}).
			with(formatted).
			via("orbit_language").
			is(Anywhere).
			then("schema query").
			words("grammar syntax"),
		read("query", "POST /orbit/query", "Query the knowledge graph of code and work").declares(query).
			via("orbit_query").
			hint("The query is text such as MATCH (p:Project) RETURN p.name LIMIT 5. response_format llm is shorter.").
			words("cypher traverse"),
		read("graph_status", "GQL getOrbitIndexing", "See how far Orbit has indexed a group or project").
			root("[project.orbit,group.orbit].0.indexing").
			with(anyNamespace).
			with(formatted).
			words("knowledge graph progress"),
		read("query_text", "POST /orbit/query", "Query the knowledge graph for text").declares(query).
			shows(&View{Name: "answer", Row: "result:log"}).
			is(Step | Download),
		read("rpc", "POST /orbit/mcp", "Call Orbit's own MCP endpoint").
			declares("jsonrpc! id:int! method! params:json").
			is(Step | Anywhere),
	}
}
