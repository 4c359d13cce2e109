<navindex>
  <tab type="user" url="../index.html" title="The book"/>
  <tab type="mainpage" visible="yes" title="Topics"/>
  <tab type="classlist" visible="yes" title="Types" intro="Every public type."/>
  <tab type="user" url="../source/files.html" title="The source"/>
</navindex>
