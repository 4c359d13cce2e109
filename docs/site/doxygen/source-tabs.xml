<navindex>
  <tab type="user" url="../index.html" title="The book"/>
  <tab type="user" url="../reference/index.html" title="The API"/>
  <tab type="filelist" visible="yes" title="Files" intro="The kernel, the steps, and all else that the book links to."/>
  <tab type="classlist" visible="yes" title="Types" intro="The kernel's types."/>
</navindex>
