package catalog

func orbitRows() rows {
	// Callers ask Orbit for text or for JSON; every result of ours is both.
	const format = "response_format:(raw|llm)"
	schema := &View{Name: "schema", Row: "nodes:node edges:edge", Nested: map[string]*View{
		"node": {Name: "node", Row: "name domain.name description properties"},
		"edge": {
			Name:   "edge",
			Row:    "name endpoints:ends",
			Nested: map[string]*View{"ends": {Name: "endpoint", Row: "source.name target.name"}},
		},
	}}
	return rows{
		read("status", "GQL getOrbitStatus", "Check that the Orbit service is healthy").
			root("orbit.serviceStatus").
			local(format).
			is(Anywhere).
			words("knowledge graph availability"),
		read("schema", "GQL getOrbitSchema", "List the knowledge graph's kinds of nodes and edges").
			root("orbit.schema").
			shows(schema).
			local("expand:[string] " + format).
			common("expand").
			via("orbit_schema").
			is(Anywhere).
			hint("expand names the nodes whose properties are shown.").
			then("dsl query").
			words("ontology"),
		read("tools", composed, "List the tools that Orbit offers to agents").
			shows(&View{Name: "tool"}).
			local(format).
			via("orbit_tools").
			is(Anywhere).
			words("knowledge graph"),
		read("dsl", composed, "Explain the knowledge graph's query language").local(format).
			shows(&View{Name: "language", Row: "language:code"}).
			via("orbit_language").
			is(Anywhere).
			then("schema query").
			words("grammar syntax"),
		read("query", "POST /orbit/query", "Query the knowledge graph of code and work").declares("query:json!").
			local(format).
			hint("The query is text such as MATCH (p:Project) RETURN p.name LIMIT 5, or an object in the older JSON " +
				"language.").
			words("cypher traverse"),
		anyNamespace(read("graph_status", "GQL getOrbitIndexing", "See how far Orbit has indexed a group or project")).
			root("[project.orbit,group.orbit].0.indexing").
			local(format).
			words("knowledge graph progress"),
		read("rpc", "POST /orbit/mcp", "Call Orbit's own MCP endpoint").
			declares("jsonrpc! id:int! method! params:json").
			is(Step | Anywhere),
	}
}
